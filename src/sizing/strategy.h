#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/settings.h"
#include "model/summary.h"

namespace snug {

using Days = std::span<const Day>;

// In whole millicores and Mi.
struct Size {
  Millicores cpu = 0;
  Bytes memory = 0;
  Bytes memory_limit = 0;
};

// A rule that turns days of usage into a size.
struct Strategy {
  std::string_view name;
  Size (*learn)(Days days);
  PerResource<std::string_view> request_rule;  // In words.
  std::string_view limit_rule;
  Total floors;
  MemoryLimitRule memory_limit = MemoryLimitRule::kHeadroom;
  double tolerance = 0;
};

std::span<const Strategy> all_strategies();
std::vector<std::string> strategy_names();
// Throws an Error that lists the names.
const Strategy& strategy_named(std::string_view name);

// The strategy's answer with its floors or the user's, the memory limit rule `equal`, and ceilings.
Size size_from(Days days, const Strategy& strategy, const Settings& settings);

// The default rule's memory for a peak that is known, with no history around it.
Size size_for_peak(Bytes peak);

// CPU of the busiest replica, start-up included.
Distribution all_cpu(Days days, double half_life_days = 0);
Distribution all_memory(Days days);
Bytes memory_peak(Days days);

}  // namespace snug
