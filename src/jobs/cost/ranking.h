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

// The result of `recommend`.
struct Ranking {
  std::vector<Advice> rows;  // By group, and in each the largest change first.
  Pricing pricing;
  Totals totals;
  MoneyTotal money;
};

// `pricing` is what `price_rows` gave for these rows.
Ranking ranking_of(std::vector<Advice> rows, Pricing pricing);

}  // namespace snug
