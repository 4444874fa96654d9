#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "sources/reach/reached_environment.h"
#include "sources/read/manifests.h"

namespace snug {

// Of the workloads in scope that have a history or a kill, those whose edit would reach another
// environment. For each, whole sentences: why, and what to run instead. `unplaced` are the
// workloads that name no namespace.
std::map<WorkloadKey, std::string> find_shared_sources(const ClusterState& state,
                                                       const ManifestOptions& sources,
                                                       const std::set<WorkloadKey>& unplaced);

// For each of these workloads, the other environments that an edit of it reaches.
std::map<const Workload*, std::vector<ReachedEnvironment>> find_reached_environments(
    const std::set<const Workload*>& edited, const ManifestOptions& sources);

}  // namespace snug
