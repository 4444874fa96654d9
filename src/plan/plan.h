#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dns/addon.h"
#include "kube/pod_math.h"
#include "model/advice.h"
#include "model/change.h"
#include "policy/policy.h"

namespace snug {

// What --only takes beside rule ids: numbers from history or a kill, and the policy's defaults.
constexpr std::string_view kAdviceFix = "advice";
constexpr std::string_view kDefaultsFix = "defaults";

// A memory peak that comes once a week can be missing from a shorter history.
constexpr double kDaysToLowerMemory = 6;

struct FixOptions {
  std::vector<std::string> only;        // Of `fix_names`. Empty for all.
  std::optional<double> max_reduction;  // The share of a number that one run may take away.
  bool allow_short_history = false;     // Memory may fall with under kDaysToLowerMemory.
  Addon addon;
};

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
  std::vector<QosChange> qos_changes;
};

std::vector<std::string> fix_names();

// What `fix` changes. `advice` is what `advise` gives for this estate, after `price_rows`.
FixPlan plan_fixes(const Estate& estate, const Policy& policy, std::span<const Advice> advice,
                   const FixOptions& options, Warnings& warnings);

}  // namespace snug
