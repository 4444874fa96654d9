#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "sizing/aggregate.h"

namespace snug {

// In whole millicores and Mi.
struct Size {
  Millicores cpu = 0;
  Bytes memory = 0;
  Bytes memory_limit = 0;
};

// A rule that turns days of usage into a size.
struct Strategy {
  std::string_view name;
  Size (*learn)(const Aggregate& past);
  PerResource<std::string_view> request_rule;  // In words.
  std::string_view limit_rule;
  Total floors;
  MemoryLimitRule memory_limit = MemoryLimitRule::kHeadroom;
  double tolerance = 0;
  bool rounds = false;  // To steps. The others are published rules, and stay exact.
};

std::span<const Strategy> all_strategies();
std::vector<std::string> strategy_names();
// Throws an Error that lists the names.
const Strategy& strategy_named(std::string_view name);

// What a strategy's answer is held to: the user's choices, or else the strategy's own. Advice and
// the backtest both go through these, so that the backtest scores what is advised.
struct Bounds {
  Bounds(const Strategy& strategy, const Settings& settings);

  std::int64_t capped(Resource which, std::int64_t request) const;

  Total floors;
  Amounts ceilings;
  MemoryLimitRule memory_limit;
};

// The strategy's answer within its Bounds.
Size size_from(const Aggregate& past, const Strategy& strategy, const Settings& settings);

// The loop's own form of the default rule, with requests for a shorter past. They are not rounded
// to steps, since nobody reads them in a manifest.
Size following_size(const Aggregate& past, Bytes recent_peak);
// With more room than that, since what has just grown may go on.
Bytes request_after_overrun(Bytes peak);
bool is_default_rule(const Strategy& strategy);

// The default rule's memory for a peak that is known, with no history around it.
Size size_for_peak(Bytes peak);

}  // namespace snug
