#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "check/finding.h"
#include "config/policy.h"

namespace snug {

// Those of the policy, and those written as `snug/exempt.RULE[.CONTAINER]: reason` on an object in
// scope, on its pod template, or on the other of a workload and its autoscaler.
class Exemptions {
 public:
  // Warns of each annotation that cannot be used.
  Exemptions(const ClusterState& state, const Policy& policy, Warnings& warnings);

  // Null if the finding stands.
  const std::string* reason_for(const Finding& finding) const;

  // Whether the policy turns the rule off, or the object or its container is exempt.
  bool is_muted(std::string_view rule, const WorkloadKey& key, const Meta& object,
                const std::string& container = "") const;

 private:
  struct Annotated {
    std::string rule;
    std::string container;  // Empty for all.
    std::string reason;
    const Meta* object = nullptr;
  };
  using Covered = std::vector<std::pair<WorkloadKey, const Meta*>>;
  void read(const Meta& meta, const Labels& annotations, const Covered& covered,
            Warnings& warnings);

  const Policy& policy_;
  std::vector<std::string> rule_ids_;
  std::map<WorkloadKey, std::vector<Annotated>> annotated_;
};

// So that advice keeps the CPU limits that `check` and `fix` accept. It points into the policy.
Settings with_exemptions(Settings settings, const ClusterState& state, const Policy& policy);

}  // namespace snug
