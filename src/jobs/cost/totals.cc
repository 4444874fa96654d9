#include "cost/totals.h"

#include <algorithm>

#include "cost/reach.h"

namespace snug {

Totals add_up(std::span<const Advice> rows) {
  Totals totals;
  Total current;
  Total reached;
  for (const Advice& advice : rows) {
    ++totals.containers;
    if (!advice.suggested) ++totals.without_suggestion;
    add_copies(current, reserved_today(advice));
    add_copies(reached, reserved_after(advice, Reach::kTeam));
    add_copies(totals.suggested, reserved_after(advice, Reach::kAll));
  }
  for (const Resource which : kResources) {
    totals.within_reach[which] = reached[which] - current[which];
    totals.out_of_reach[which] = totals.suggested[which] - reached[which];
  }
  if (std::ranges::any_of(rows, &Advice::current_known)) totals.current = current;
  return totals;
}

}  // namespace snug
