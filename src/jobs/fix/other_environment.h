#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/exemptions.h"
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
  std::vector<const Workload*> candidates_for(const Workload& source,
                                              const ClusterState& own) const;
  bool are_in_one_file(const Workload& one, const Workload& other) const;
  std::vector<const Workload*> copies_of(const Workload& source, const ClusterState& own) const;
  std::optional<std::string> why_limit_stays(const Workload& copy, const std::string& name) const;

  ClusterState state_;
  SameFileTest is_same_file_;
  Exemptions exemptions_;
  std::map<ContainerKey, std::string> cpu_limit_ties_;  // Why each container's limit stays.
  std::multimap<std::string_view, const Workload*> by_name_;

  // Worked out once, since every change asks.
  mutable std::map<const ClusterState*, std::vector<const Workload*>> renamed_;
  mutable std::map<std::pair<std::string, std::string>, bool> same_files_;
};

}  // namespace snug
