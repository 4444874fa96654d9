#pragma once

#include <fmt/format.h>

#include <string>

#include "kube/resources.h"

namespace snug {

// As in the annotation `CapacityProvisioned`: "0.25vCPU 0.5GB".
inline std::string fargate_size_name(Total size) {
  return fmt::format("{:g}vCPU {:g}GB", static_cast<double>(size.cpu) / kCore,
                     static_cast<double>(size.memory) / kGi);
}

}  // namespace snug
