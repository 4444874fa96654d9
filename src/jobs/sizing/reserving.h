#pragma once

#include <optional>

#include "cluster/cluster_state.h"

namespace snug {

// The copies of one container that totals count: `Advice::reserving` and `Advice::reserved`.
struct Reserving {
  int copies = 0;
  // Nothing if each reserves the container's current requests.
  std::optional<Total> together;
};

// Each pod counts with its own requests. What a pod-level request reserves beyond its containers
// counts with the pod's first app container, so that a pod's rows add up to what the scheduler
// sees.
Reserving count_reserving(const ClusterState& state, const Workload& workload,
                          const WorkloadContainer& own);

}  // namespace snug
