#include "plan/plan.h"

#include "policy/rules/checked.h"

namespace snug {

std::vector<std::string> fix_names() {
  std::vector<std::string> names = rule_ids();
  names.insert(names.begin(), {std::string(kAdviceFix), std::string(kDefaultsFix)});
  return names;
}

FixPlan plan_fixes(const Estate& estate, const Policy& policy, std::span<const Advice> advice,
                   const FixOptions& /*options*/, Warnings& /*warnings*/) {
  FixPlan plan;
  for (const CheckedWorkload& pod : checked_workloads(estate, policy.platform, advice)) {
    const Workload& workload = *pod.workload;
    for (const CheckedContainer& own : pod.containers) {
      const Advice& row = *own.advice;
      if (!row.changes()) continue;
      plan.changes.push_back(
          {.workload = &workload,
           .object = workload.controller != nullptr ? &workload.controller->meta : workload.meta,
           .resources = ResourcesChange{row.key.container, row.role, row.injected,
                                        own.written->resources, row.current, *row.suggested},
           .rules = {std::string(row.basis == Basis::kDefault ? kDefaultsFix : kAdviceFix)}});
    }
  }
  return plan;
}

}  // namespace snug
