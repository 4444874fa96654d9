#pragma once

#include "cluster/cluster_state.h"
#include "compare/rollout.h"

namespace snug {

// What changed between two readings of a cluster in the same scope, and which of it is a
// regression, as docs/reference/rollouts.md describes. Either side's history may be absent. Throws
// Error if `after` is the earlier one.
Rollout compare(const ClusterState& before, const ClusterState& after);

}  // namespace snug
