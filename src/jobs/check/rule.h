#pragma once

#include <functional>
#include <vector>

#include "base/warnings.h"
#include "check/finding.h"
#include "cluster/cluster_state.h"
#include "config/policy.h"

namespace snug {

// Takes one rule's findings, and fills in its id, its severity, why it matters and, unless the
// finding has its own, the fix.
class Reporter {
 public:
  Reporter(const RuleInfo& rule, std::vector<Finding>& findings)
      : rule_(rule), findings_(findings) {}

  void add(Finding finding) { add(std::move(finding), rule_.severity); }
  // For a case that is milder or graver than the rule's usual one.
  void add(Finding finding, Severity severity) {
    finding.rule = rule_.id;
    finding.severity = severity;
    finding.why = rule_.why;
    if (finding.fix.empty()) finding.fix = rule_.fix;
    findings_.push_back(std::move(finding));
  }

 private:
  const RuleInfo& rule_;
  std::vector<Finding>& findings_;
};

struct CheckedWorkload;

// What the rules look at.
struct RuleInput {
  const ClusterState& state;
  const Policy& policy;
  const std::vector<CheckedWorkload>& workloads;  // Those in scope; see checked.h.
};

// Each file rules/NAME.cc defines `std::vector<Rule> NAME_rules()`, and the build finds it.
struct Rule {
  RuleInfo info;
  std::function<void(const RuleInput&, Reporter&)> find;
};

const std::vector<Rule>& rules();
std::vector<std::string> rule_ids();

// Applies the policy's severities and every exemption to findings that came through a Reporter.
// `ran` names their rules. An annotation that cannot be used is a warning, and exempts nothing.
Judgement judge(std::vector<Finding> findings, const std::vector<RuleInfo>& ran,
                const ClusterState& state, const Policy& policy, Warnings& warnings);

// Runs every rule, and judges what they find.
Judgement run_rules(const RuleInput& input, Warnings& warnings);

}  // namespace snug
