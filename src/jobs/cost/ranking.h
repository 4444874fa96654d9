#pragma once

#include <vector>

#include "cost/money.h"
#include "cost/totals.h"

namespace snug {

// What a row calls for, the most urgent first.
enum class AdviceGroup : std::uint8_t {
  kHurt,
  kAtRisk,
  kShrink,
  kGrow,
  kFill,
  kHeld,
  kLimits,
  kSized,
  kFine,
  kNoNumber
};

AdviceGroup group_of(const Advice& advice);

// The result of `recommend`. It points into the rows.
struct Ranking {
  std::vector<const Advice*> rows;  // By group, and in each the largest change first.
  Totals totals;
  MoneyTotal money;
};

// The rows have their prices.
Ranking ranking_of(std::span<const Advice> rows);

}  // namespace snug
