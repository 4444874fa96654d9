#include "plan/choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace snug {

bool FixChoice::wants(std::string_view name) const {
  return options.only.empty() || has(options.only, name);
}

bool FixChoice::is_muted(std::string_view rule, const WorkloadKey& key, const Meta& object,
                         const std::string& container) const {
  const Finding finding{
      .rule = std::string(rule), .workload = key, .container = container, .object = &object};
  const auto severity = policy.severities.find(finding.rule);
  return (severity != policy.severities.end() && !severity->second) ||
         exemptions_.reason_for(finding) != nullptr;
}

bool is_chart_test(const Meta& meta) {
  const auto hooks = meta.annotations.find("helm.sh/hook");
  return hooks && std::ranges::all_of(split(*hooks, ','), [](std::string_view hook) {
           return trim(hook).starts_with("test");
         });
}

std::optional<std::string> why_out_of_reach(const Meta& autoscaler, const Workload* target) {
  if (!autoscaler.owner.empty()) {
    return fmt::format("is written by {} {}", autoscaler.owner.kind, autoscaler.owner.name);
  }
  if (is_from_file(autoscaler) || target == nullptr) return std::nullopt;
  if (is_from_file(*target->meta)) return "is not among the sources";
  if (!target->owner.changeable) return "is managed by " + target->owner.name;
  return std::nullopt;
}

}  // namespace snug
