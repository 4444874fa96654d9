#pragma once

#include <string>
#include <string_view>

#include "kube/meta.h"

namespace snug {

enum class Manager : std::uint8_t { kNone, kHelm, kArgoCd, kFlux, kOperator, kPlatform };
std::string_view name_of(Manager manager);

// Whoever would undo a change made on the object itself.
struct Owner {
  Manager manager = Manager::kNone;
  std::string name;  // The release, application, custom resource or provider.
  bool changeable = true;
};

// By the markers on a workload's top object.
Owner owner_of(const Meta& meta);

}  // namespace snug
