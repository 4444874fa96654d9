#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "cluster/cluster_state.h"
#include "config/platform.h"
#include "config/settings.h"
#include "sizing/advice.h"

namespace snug {

// A row for every container in scope, workload by workload.
std::vector<Advice> advise(const ClusterState& state, const Settings& settings,
                           const PlatformChoice& platform = {});

// Those of one workload, among such rows.
inline std::span<const Advice> rows_of(std::span<const Advice> rows, const WorkloadKey& key) {
  return std::ranges::equal_range(
      rows, key, {}, [](const Advice& row) -> auto& { return row.key.workload; });
}

// Whether `Advice::cpu_limit_ties` would have any, for a container that has a CPU limit and no
// advice. `settings` are the container's own.
bool is_cpu_limit_tied(const Workload& workload, const Container& container,
                       const Settings& settings, bool on_fargate);

// Names its pod if that fits no Fargate size.
void warn_if_too_large(const Advice& advice, Warnings& warnings);

// What one strategy makes of a container.
struct StrategyAdvice {
  std::string strategy;
  Advice advice;
};

// One container of `explain`.
struct Explanation {
  StrategyAdvice chosen;
  std::vector<StrategyAdvice> others;
  SummaryPointer summary;  // Null with no history.
};

// For the containers in scope, or those of them called `container` if that is not empty.
std::vector<Explanation> explain(const ClusterState& state, const Settings& settings,
                                 const PlatformChoice& platform, const std::string& container);

}  // namespace snug
