#pragma once

#include <set>

#include "kube/workload.h"

namespace snug {

// An autoscaler, LimitRange, quota or ConfigMap that names no namespace, or a variable, is applied
// along with the workloads nearest to it. This moves those of `objects` to the namespace of such
// `workloads`. `unplaced` has the keys of those that name none. Both may be the same inventory.
void place_with_workloads(Inventory& objects, const Inventory& workloads,
                          const std::set<WorkloadKey>& unplaced);

}  // namespace snug
