#pragma once

#include <string_view>

#include "base/text.h"
#include "check/exemptions.h"
#include "dns/dns.h"
#include "fix/fix.h"

namespace snug {

// What the flags and the policy let `fix` touch.
struct FixChoice {
  FixChoice(const ClusterState& read, const Policy& judged_by, const FixOptions& asked,
            Warnings& warnings)
      : state(read), policy(judged_by), options(asked), exemptions(read, judged_by, warnings) {}

  // By --only.
  bool wants(std::string_view name) const {
    return options.only.empty() || has(options.only, name);
  }
  // Whether --only and the policy allow the rule's fix.
  bool may_fix(std::string_view rule, const WorkloadKey& key, const Meta& object,
               const std::string& container) const {
    return wants(rule) && !exemptions.is_muted(rule, key, object, container);
  }

  const ClusterState& state;
  const Policy& policy;
  const FixOptions& options;
  Exemptions exemptions;
};

inline bool is_from_file(const Meta& meta) { return !meta.origin.file.empty(); }

// Why an autoscaler cannot be edited along with its workload, as the end of a sentence about it.
std::optional<std::string> why_out_of_reach(const Meta& autoscaler, const Workload* target);

// What `fix` mends of one DNS server, and so what `dns` prints: the rules with a finding that the
// flags and the policy let stand.
AskedRules dns_rules_to_mend(const DnsSetup& setup, const FixChoice& choice, Warnings& warnings);

}  // namespace snug
