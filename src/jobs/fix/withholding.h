#pragma once

#include <map>
#include <string>

#include "cluster/cluster_state.h"
#include "fix/fix.h"

// Workloads whose sources must not take all that their history calls for.
namespace snug {

// For each workload, whole sentences: why, and what to run instead.
using WhyWithheld = std::map<WorkloadKey, std::string>;

// A copy in which those workloads have no history and no kills. Its plan has only such edits for
// them as are right in every environment.
ClusterState without_history_of(const ClusterState& state, const WhyWithheld& shared);

// `plan` is that of such a copy. This says why, wherever it does less than the `whole` plan.
void explain_shared_sources(const WhyWithheld& shared, const FixPlan& whole, FixPlan& plan);

// Takes back every change of those workloads, and says why.
void withdraw_changes(const WhyWithheld& workloads, FixPlan& plan);

// Takes back these changes of the plan, each with its reason, and the rest of their groups.
void withdraw_with_groups(const std::map<const Change*, std::string>& reasons, FixPlan& plan);

}  // namespace snug
