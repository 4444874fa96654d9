#pragma once

#include <map>

#include "base/warnings.h"
#include "cluster/cluster_state.h"

// The files say what is written, and the cluster what becomes of it.
namespace snug {

struct JoinedSources {
  // The files' objects, with their live pods and surroundings, and the live workloads that a custom
  // resource, an Application or a HelmRelease among the files deploys.
  Inventory inventory;
  // From a workload that an operator makes to the custom resource that stands for it.
  std::map<WorkloadKey, WorkloadKey> renamed;
  // Where the files are ahead of what runs.
  std::multimap<WorkloadKey, Hold> holds;
};

// A match that is in doubt, or missing, is a warning.
JoinedSources join_live(const ClusterState& files, const ClusterState& live, const Scope& scope,
                        Warnings& warnings);

// Gives each renamed workload's history to its custom resource.
void rename_history(History& history, const std::map<WorkloadKey, WorkloadKey>& renamed);

// The custom resource or other object that made a live workload. It has no name if none did.
WorkloadKey maker_of(const Workload& live);

}  // namespace snug
