#pragma once

#include <string>

#include "cluster/cluster_state.h"

// A workload as people name it: [NAMESPACE/][KIND/]WORKLOAD[/CONTAINER].
namespace snug {

struct Target {
  const Workload* workload = nullptr;
  std::string container;  // Empty for all.
};

// The namespace that the name seems to begin with, to know what to read. Empty if it has none.
std::string namespace_in(const std::string& name);

// Among the workloads in scope. Throws an Error, with the nearest names, unless exactly one fits.
Target find_target(const ClusterState& state, const std::string& name);

}  // namespace snug
