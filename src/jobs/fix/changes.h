#pragma once

#include "fix/pod_plan.h"

namespace snug {

// Adds a workload's final numbers to the plan, with the changes to its autoscalers and what is held
// back. Those that are safe only together get `group`.
void add_changes(PodPlan& pod, bool is_eks_addon, int group, FixPlan& plan);

}  // namespace snug
