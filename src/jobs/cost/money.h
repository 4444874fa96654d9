#pragma once

#include <optional>
#include <span>

#include "cost/reach.h"

// What requests cost a month, over the copies that reserve them. On Fargate a row costs its share
// of the pod's billed size.
namespace snug {

// Nothing where a price, or what it is the price of, is unknown.
using Money = std::optional<double>;

Money current_cost(const Advice& advice);
Money suggested_cost(const Advice& advice, Reach reach = Reach::kAll);
// A saving is negative.
Money monthly_change(const Advice& advice, Reach reach = Reach::kAll);

// Whether the suggestion changes what is paid for, at any price.
bool moves_the_bill(const Advice& advice);

// Over the rows with a price. As in the other totals, a row with no suggestion stays as it is.
struct MoneyTotal {
  Money current;
  Money suggested;
  Money change;
  Money within_reach;  // These two are the parts of the change.
  Money out_of_reach;
  int left_out = 0;  // Rows whose requests change at an unknown price.
};

MoneyTotal add_up_money(std::span<const Advice> rows);

}  // namespace snug
