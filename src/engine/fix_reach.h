#pragma once

#include <set>

#include "cluster/cluster_state.h"
#include "config/policy.h"
#include "fix/fix.h"
#include "sources/read/source_tree.h"

// A source may serve more than the one environment that was read.
namespace snug {

// Holds the cuts that `fix` would not write for that reason, so that no command suggests them.
void hold_shared_sources(ClusterState& state, const SourceTree& sources,
                         const std::set<WorkloadKey>& unplaced);

// Reads each other environment that a change of the plan reaches, and takes back those that would
// harm one, or that reach one which cannot be read.
void spare_other_environments(const ClusterState& state, const SourceTree& sources,
                              const Policy& policy, FixPlan& plan);

}  // namespace snug
