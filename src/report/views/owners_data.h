#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cluster/cluster_state.h"
#include "report/report.h"
#include "sizing/advice.h"

namespace snug {

// The requests of some containers over all their copies. They add up.
struct OwnedSum {
  int pods = 0;
  Total current;
  std::optional<Total> suggested;  // Nothing if no container has a suggestion from history.
  std::optional<double> monthly_change;

  void add(const OwnedSum& other);
};

struct OwnedWorkload {
  const Workload* workload = nullptr;
  OwnedSum sum;
};

// The workloads that the team can do the same thing about, the largest first.
struct OwnerGroup {
  OwnerReach reach = OwnerReach::kHere;
  bool is_daemons = false;
  std::vector<OwnedWorkload> members;
  OwnedSum sum;
};

// The injected containers of one name. Their workloads' sums count them too.
struct InjectedSidecar {
  std::string container;
  std::string injector;  // Empty if unknown, as are the annotations.
  std::vector<std::string> annotations;
  std::vector<std::string> workloads;
  OwnedSum sum;
};

struct OwnerSurvey {
  std::vector<OwnerGroup> groups;  // None is empty.
  std::vector<InjectedSidecar> sidecars;
};

OwnerSurvey survey_owners(const ClusterState& state, std::span<const Advice> rows);
void add_owners_data(Report& report, const OwnerSurvey& survey, const Pricing& pricing);

}  // namespace snug
