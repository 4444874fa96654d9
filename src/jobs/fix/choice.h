#pragma once

#include <string_view>

#include "check/exemptions.h"
#include "fix/plan.h"

namespace snug {

// What the flags and the policy let `fix` touch.
class FixChoice {
 public:
  FixChoice(const ClusterState& read, const Policy& judged_by, const FixOptions& asked,
            Warnings& warnings)
      : state(read), policy(judged_by), options(asked), exemptions_(read, judged_by, warnings) {}

  // By --only.
  bool wants(std::string_view name) const;
  // Whether the policy turns the rule off, or the object or its container is exempt.
  bool is_muted(std::string_view rule, const WorkloadKey& key, const Meta& object,
                const std::string& container = "") const;

  const ClusterState& state;
  const Policy& policy;
  const FixOptions& options;

 private:
  Exemptions exemptions_;
};

inline bool is_from_file(const Meta& meta) { return !meta.origin.file.empty(); }

// Why an autoscaler cannot be edited along with its workload, as the end of a sentence about it.
std::optional<std::string> why_out_of_reach(const Meta& autoscaler, const Workload* target);

}  // namespace snug
