#pragma once

#include <map>
#include <set>

#include "kube/workload.h"

namespace snug {

// What the files leave open, and a cluster could settle.
struct SourceDoubts {
  // Workloads and releases that are in their namespace only for want of another.
  std::set<WorkloadKey> unplaced;
  // Of workloads whose autoscaler may be set in something that was not read.
  std::multimap<WorkloadKey, Hold> holds;
};

}  // namespace snug
