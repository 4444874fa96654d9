#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/policy.h"
#include "sizing/advice.h"
#include "sources/change.h"

namespace snug {

// Judges changes by another environment that is built from the same files.
class EnvironmentCheck {
 public:
  using SameFileTest = bool (*)(const std::string& one, const std::string& other);

  EnvironmentCheck(ClusterState state, const Policy& policy, SameFileTest is_same_file);

  // Why a change of resources that was planned on `own` must not reach it, in whole sentences.
  std::optional<std::string> objection_to(const Change& change, const ClusterState& own) const;

 private:
  std::vector<const Workload*> copies_of(const Workload& source, const ClusterState& own) const;
  std::optional<std::string> why_limit_stays(const Workload& copy, const std::string& name) const;

  ClusterState state_;
  const Policy& policy_;
  SameFileTest is_same_file_;
  std::vector<Advice> advice_;
};

}  // namespace snug
