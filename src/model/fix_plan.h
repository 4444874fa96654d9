#pragma once

#include <string>
#include <vector>

#include "kube/pod_math.h"
#include "model/change.h"

namespace snug {

// Something that was called for and is not done, or is done only in part.
struct HeldBack {
  WorkloadKey workload;
  std::string container;  // Empty for the whole object.
  std::string rule;       // As --only takes it.
  std::string reason;     // Whole sentences, with the next step.
};

// It comes about once all of the workload's changes are made.
struct QosChange {
  const Workload* workload = nullptr;
  Qos before = Qos::kBestEffort;
  Qos after = Qos::kBestEffort;
};

struct FixPlan {
  std::vector<Change> changes;
  std::vector<HeldBack> held_back;
};

}  // namespace snug
