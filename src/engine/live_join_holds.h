#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"

// Where the history of what runs is not, or may not be, the history of what the files define.
namespace snug {

// For a source with another image than its live workload, with fewer replicas, or with a raise that
// is not rolled out. Templates are compared, since admission changes the images and resources of
// pods.
std::vector<Hold> unreleased_holds(const Workload& source, const Workload& live);

// Of the sources that name no namespace, those whose names run in other namespaces of the scope,
// each with sentences that say which -n to give. `unplaced` and `running` may hold releases too,
// and a key of `running` may have no kind.
std::map<WorkloadKey, std::string> guessed_namespaces(const ClusterState& state, const Scope& scope,
                                                      const std::set<WorkloadKey>& unplaced,
                                                      const std::set<WorkloadKey>& running);

// The keys of these workloads, of their makers and of their releases.
std::set<WorkloadKey> keys_in_use(const ClusterState& live);

}  // namespace snug
