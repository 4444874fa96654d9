#include "cost/totals.h"

#include <algorithm>

#include "cost/reach.h"

namespace snug {

std::optional<double> Totals::change(Resource which) const {
  if (!current) return std::nullopt;
  return static_cast<double>(suggested[which]) - static_cast<double>((*current)[which]);
}

std::optional<double> Totals::percent_change(Resource which) const {
  if (!current || (*current)[which] <= 0) return std::nullopt;
  return 100 * change(which).value_or(0) / static_cast<double>((*current)[which]);
}

void Totals::add(const Totals& cluster) {
  if (!cluster.current) current.reset();
  for (const Resource which : kResources) {
    if (current && cluster.current) (*current)[which] += (*cluster.current)[which];
    suggested[which] += cluster.suggested[which];
    within_reach[which] += cluster.within_reach[which];
    out_of_reach[which] += cluster.out_of_reach[which];
  }
  containers += cluster.containers;
  without_suggestion += cluster.without_suggestion;
}

Totals add_up(AdviceRows rows) {
  Totals totals;
  Total current;
  Total reached;
  for (const Advice* row : rows) {
    const Advice& advice = *row;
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
