#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/policy.h"
#include "kube/eks/addon.h"
#include "kube/pod_math.h"
#include "sizing/advice.h"
#include "sources/change.h"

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

// What --only takes beside rule ids: numbers from history or a kill, and the policy's defaults.
constexpr const char* kAdviceFix = "advice";
constexpr const char* kDefaultsFix = "defaults";

struct FixOptions {
  std::vector<std::string> only;        // Of `fix_names`. Empty for all.
  std::optional<double> max_reduction;  // The share of a number that one run may take away.
  Addon addon;
};

std::vector<std::string> fix_names();

// What `fix` changes. `advice` is what `advise` gives for this state, after `price_rows`.
FixPlan plan_fixes(const ClusterState& state, const Policy& policy, std::span<const Advice> advice,
                   const FixOptions& options, Warnings& warnings);

}  // namespace snug
