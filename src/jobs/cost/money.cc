#include "cost/money.h"

#include <algorithm>

namespace snug {
namespace {

Money cost_of(const Advice& advice, const Total& paid_for) {
  if (!advice.rates) return std::nullopt;
  return hourly_cost({paid_for.cpu, paid_for.memory}, *advice.rates) * kHoursInMonth;
}

Money share_of_size(const Advice& advice, const std::optional<Total>& size) {
  const Money whole = size ? cost_of(advice, *size) : std::nullopt;
  return whole ? Money(*whole * advice.reserving * advice.fargate->share) : std::nullopt;
}

// Another Fargate size takes all the requests that were suggested for it.
bool reaches_its_size(const Advice& advice, Reach reach) {
  if (reach == Reach::kTeam && !advice.owner.changeable) return false;
  return std::ranges::all_of(kResources, [&](Resource which) {
    return takes_effect(advice, which, reach) == takes_effect(advice, which, Reach::kAll);
  });
}

void add(Money& sum, Money amount) {
  if (amount) sum = sum.value_or(0) + *amount;
}

}  // namespace

Money current_cost(const Advice& advice) {
  if (advice.fargate) return share_of_size(advice, advice.fargate->current);
  return advice.current_known ? cost_of(advice, reserved_today(advice)) : std::nullopt;
}

Money suggested_cost(const Advice& advice, Reach reach) {
  if (const auto& pod = advice.fargate) {
    const bool stays = pod->suggested && !reaches_its_size(advice, reach);
    return share_of_size(advice, stays ? pod->current : pod->suggested);
  }
  return advice.suggested ? cost_of(advice, reserved_after(advice, reach)) : std::nullopt;
}

Money monthly_change(const Advice& advice, Reach reach) {
  const Money before = current_cost(advice);
  const Money after = suggested_cost(advice, reach);
  return before && after ? Money(*after - *before) : std::nullopt;
}

bool moves_the_bill(const Advice& advice) {
  if (advice.reserving == 0) return false;
  const auto& pod = advice.fargate;
  if (pod && pod->share > 0 && pod->suggested && pod->suggested != pod->current) return true;
  return reserved_after(advice, Reach::kAll) != reserved_today(advice);
}

MoneyTotal add_up_money(std::span<const Advice> rows) {
  MoneyTotal total;
  bool prices_a_change = false;
  for (const Advice& advice : rows) {
    const Money before = current_cost(advice);
    const Money after = suggested_cost(advice);
    // A pod that fits no Fargate size today has no price to compare with.
    const bool priced = advice.current_known ? before.has_value() : after.has_value();
    add(total.current, before);
    if (priced) add(total.suggested, after ? after : before);
    add(total.change, monthly_change(advice));
    add(total.within_reach, monthly_change(advice, Reach::kTeam));
    if (!moves_the_bill(advice)) continue;
    if (priced) {
      prices_a_change = true;
    } else {
      ++total.left_out;
    }
  }
  // Priced rows that stay as they are must not make unpriced changes look like zero.
  if (total.left_out > 0 && !prices_a_change) total.change = total.within_reach = std::nullopt;
  if (total.change && total.within_reach) total.out_of_reach = *total.change - *total.within_reach;
  return total;
}

}  // namespace snug
