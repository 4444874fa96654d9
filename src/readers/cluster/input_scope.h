#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"

// Which of the sources, and which names, a scope is about.
namespace snug {

inline WorkloadKey key_of(const InputRecord& input) { return {input.ns, input.name, input.kind}; }

// The sources that are not wholly read though nothing is wrong with them, the worst first. One that
// does not say where it deploys may be in any namespace. Where the scope picks workloads, these are
// the sources that it names, and those of its workloads.
std::vector<const InputRecord*> unread_inputs(const ClusterState& state);

// Those of `scope.workloads` that fit no workload of its namespaces, and no source that is unread.
std::vector<std::string> unknown_workload_names(const ClusterState& state, const Scope& scope);

}  // namespace snug
