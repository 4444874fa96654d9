#pragma once

#include <array>

#include "config/policy.h"
#include "cost/money.h"
#include "history/busiest.h"
#include "sizing/backtest.h"

namespace snug {

// From `at` on. It rests on the samples before then.
struct SizeStep {
  Timestamp at = 0;
  Resources size;
};

using SizeSteps = std::vector<SizeStep>;

// How one way of sizing fared. Those of several containers add up.
struct ReplayScore {
  PerResource<double> reserved;  // One replica's mean.
  std::optional<double> memory_limits = 0;
  Money monthly;  // Of all replicas that have a price.
  PerResource<std::int64_t> minutes;
  PerResource<std::int64_t> minutes_above;
  int kills = 0;  // Days on which memory passed the limit.
  int resizes = 0;
  double days = 0;

  void add(const ReplayScore& other);
};

enum class Sizer : std::uint8_t { kToday, kFixed, kVpa, kLoop };
std::string_view name_of(Sizer sizer);

struct ReplayedContainer {
  SizeSteps timeline;  // The loop's.
  std::map<Sizer, ReplayScore> scores;
  std::string left_because;  // Why the loop would leave its workload alone.
};

struct LoopReplay {
  std::map<ContainerKey, ReplayedContainer> containers;
  std::map<Sizer, ReplayScore> totals;
  std::string currency;
};

// Runs the loop minute by minute over the week after the backtest's days to learn from, as if every
// workload were opted in. Each resize is taken to be in force at once. Throws Error.
LoopReplay replay(const ClusterState& state, const BusiestMinutes& minutes,
                  const Backtest& backtest, const Policy& policy);

}  // namespace snug
