#pragma once

#include <string>
#include <vector>

#include "nodes/new_nodes.h"
#include "nodes/packing/demand.h"
#include "nodes/requests.h"

namespace snug {

// A pool as the packer takes it.
struct PoolDemand {
  Demand demand;
  std::vector<const Workload*> workloads;  // One for each group.
  std::vector<std::string> zones;
  std::vector<std::string> not_modelled;
};

PoolDemand demand_of(const Pool& pool, const NewNodes& new_nodes, const ClusterState& state,
                     const Requests& requests);

// Adds this pool's share of the pods that HPAs can add, and says how many that is.
int grow_to_hpa_maximum(PoolDemand& pool);

}  // namespace snug
