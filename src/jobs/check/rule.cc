#include "check/rule.h"

#include <algorithm>

#include "base/text.h"
#include "check/exemptions.h"
#include "config/rule_ids.h"
#include "kube/inline_values.h"

namespace snug {
namespace {

// Inline values are only a part of what their chart renders, so nothing is missing from them.
bool needs_the_chart(const Finding& finding) {
  return stands_for_inline_values(finding.workload.kind) && finding.object != nullptr &&
         !finding.object->origin.file.empty() &&
         !is_one_of(finding.rule,
                    {rule_id::kCpuLimitSet, rule_id::kMemoryLimitTight, rule_id::kRequestAboveLimit,
                     rule_id::kQuantityInvalid, rule_id::kQuantitySuspicious});
}

}  // namespace

// CMake writes kRuleFiles: the function NAME_rules of each rules/NAME.cc.
#include <array>
#include "data/rule_files.inc"

const std::vector<Rule>& rules() {
  static const std::vector<Rule> kRules = [] {
    std::vector<Rule> all;
    for (const auto file : kRuleFiles) std::ranges::move(file(), std::back_inserter(all));
    return all;
  }();
  return kRules;
}

std::vector<std::string> rule_ids() {
  std::vector<std::string> ids;
  for (const Rule& rule : rules()) ids.emplace_back(rule.info.id);
  return ids;
}

Judgement judge(std::vector<Finding> findings, const std::vector<RuleInfo>& ran,
                const ClusterState& state, const Policy& policy, Warnings& warnings) {
  const auto chosen = [&](const std::string& id, Severity usual) {
    const auto found = policy.severities.find(id);
    return found == policy.severities.end() ? usual : found->second;
  };
  Judgement judgement;
  for (RuleInfo rule : ran) {
    const std::optional<Severity> severity = chosen(std::string(rule.id), rule.severity);
    if (!severity) continue;
    rule.severity = *severity;
    judgement.rules.push_back(rule);
  }
  const Exemptions exemptions(state, policy, warnings);
  judgement.findings.reserve(findings.size());
  for (Finding& finding : findings) {
    const std::optional<Severity> severity = chosen(finding.rule, finding.severity);
    if (!severity || needs_the_chart(finding)) continue;
    finding.severity = *severity;
    if (const std::string* reason = exemptions.reason_for(finding)) {
      judgement.exempted.push_back({std::move(finding), *reason});
    } else {
      judgement.findings.push_back(std::move(finding));
    }
  }
  return judgement;
}

Judgement run_rules(const RuleInput& input, Warnings& warnings) {
  std::vector<Finding> findings;
  std::vector<RuleInfo> ran;
  for (const Rule& rule : rules()) {
    Reporter reporter(rule.info, findings);
    rule.find(input, reporter);
    ran.push_back(rule.info);
  }
  return judge(std::move(findings), ran, input.state, input.policy, warnings);
}

}  // namespace snug
