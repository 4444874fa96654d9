#pragma once

#include <optional>

#include "base/doc.h"
#include "cluster/record/usage_log.h"

namespace snug {

// Reads a PodMetrics object, all but its workloads. Nothing if it has no time or no value.
std::optional<PodReading> read_pod_metrics(const Doc& object);

}  // namespace snug
