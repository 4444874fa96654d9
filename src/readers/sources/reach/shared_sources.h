#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "sources/read/manifests.h"
#include "sources/read/source_tree.h"

namespace snug {

// Another way in which an edited file is deployed.
struct ReachedEnvironment {
  std::string name;                  // "overlays/prod", "the Application shop"
  ManifestOptions sources;           // What reads it.
  std::string unreadable;            // Why it cannot be judged by that, as a clause. Else empty.
  bool may_be_partial = false;       // Others build on it, so it need not build by itself.
  bool points_at_cpu_limit = false;  // By its path, so the build fails without it.
};

// Of the workloads in scope that have a history or a kill, those whose edit would reach another
// environment. For each, whole sentences: why, and what to run instead. `unplaced` are the
// workloads that name no namespace.
std::map<WorkloadKey, std::string> find_shared_sources(const ClusterState& state,
                                                       const SourceTree& sources,
                                                       const std::set<WorkloadKey>& unplaced,
                                                       bool is_for_edits);

// For each of these workloads, the other environments that an edit of it reaches.
std::map<const Workload*, std::vector<ReachedEnvironment>> find_reached_environments(
    const std::set<const Workload*>& edited, const SourceTree& sources);

}  // namespace snug
