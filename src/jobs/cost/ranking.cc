#include "cost/ranking.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace snug {
namespace {

// How one replica's request moves, in cores or their worth of memory.
double change_in_cores(const Advice& advice, Resource which) {
  if (!advice.suggested) return 0;
  const auto change = static_cast<double>(advice.suggested->requests[which].value_or(0) -
                                          advice.current.requests[which].value_or(0));
  return change / (which == Resource::kCpu ? kCore : kGibWorthACore * kGi);
}

double weight_of(const Advice& advice) {
  return (std::abs(change_in_cores(advice, Resource::kCpu)) +
          std::abs(change_in_cores(advice, Resource::kMemory))) *
         std::max(advice.reserving, 1);
}

}  // namespace

AdviceGroup group_of(const Advice& advice) {
  using enum AdviceGroup;
  if (advice.in_danger()) return advice.is_being_hurt() ? kHurt : kAtRisk;
  if (!advice.suggested) return kNoNumber;
  if (!advice.current_known) return kSized;
  if (advice.suggested->requests == advice.current.requests) {
    return advice.provisional ? kHeld : advice.changes() ? kLimits : kFine;
  }
  if (const auto& pod = advice.fargate; pod && pod->current && pod->suggested) {
    if (pod->current == pod->suggested) return kFill;
    const auto worth = [](Total size) {
      return hourly_cost({size.cpu, size.memory}, {kGibWorthACore, 1});
    };
    const double change =
        monthly_change(advice).value_or(worth(*pod->suggested) - worth(*pod->current));
    if (change != 0) return change < 0 ? kShrink : kGrow;
  }
  const double net =
      change_in_cores(advice, Resource::kCpu) + change_in_cores(advice, Resource::kMemory);
  const double value = monthly_change(advice).value_or(0);
  return (value != 0 ? value : net) < 0 ? kShrink : kGrow;
}

Ranking ranking_of(std::span<const Advice> rows) {
  // A kill has already happened, so it outranks any size of change.
  std::vector<std::tuple<AdviceGroup, bool, double, double, const Advice*>> ranked;
  ranked.reserve(rows.size());
  for (const Advice& advice : rows) {
    ranked.emplace_back(group_of(advice), advice.basis != Basis::kOom,
                        -std::abs(monthly_change(advice).value_or(0)), -weight_of(advice), &advice);
  }
  std::ranges::sort(ranked);
  Ranking ranking{.totals = add_up(rows)};
  for (const auto& one : ranked) ranking.rows.push_back(std::get<const Advice*>(one));
  ranking.money = add_up_money(ranking.rows);
  return ranking;
}

}  // namespace snug
