#include "sizing/shares.h"

#include <algorithm>

namespace snug {
namespace {

std::optional<double> percentage(double part, double whole) {
  return whole > 0 ? std::optional(std::max(0.0, 100 * part / whole)) : std::nullopt;
}

std::optional<double> multiple(std::optional<double> amount, std::optional<double> yardstick) {
  return amount && yardstick && *yardstick > 0 ? std::optional(*amount / *yardstick) : std::nullopt;
}

}  // namespace

Shares shares_of(const Score& score) {
  Shares shares{.cpu_time_above = percentage(score.cpu_minutes_above, score.cpu_minutes),
                .cpu_demand_above = percentage(score.cpu_demand - score.used.cpu, score.cpu_demand),
                .days_above_request = percentage(score.days_above_request, score.days),
                .days_above_limit = percentage(score.days_above_limit, score.days)};
  for (const Resource which : kResources) {
    shares.slack[which] =
        percentage(score.reserved[which] - score.used[which], score.reserved[which]);
  }
  return shares;
}

Ratios ratios_to_krr(const Backtest& backtest, const Score& score) {
  const Score& base = std::ranges::find(backtest.entrants, "krr", &StrategyScore::name)->total;
  return {multiple(score.reserved.cpu, base.reserved.cpu),
          multiple(score.reserved.memory, base.reserved.memory),
          multiple(score.memory_limits, base.memory_limits)};
}

std::vector<ContainerKey> misses_of(const Backtest& backtest) {
  const auto chosen = std::ranges::find(backtest.entrants, backtest.chosen, &StrategyScore::name) -
                      backtest.entrants.begin();
  std::vector<ContainerKey> keys;
  for (const ScoredContainer& container : backtest.containers) {
    if (container.scores[chosen].days_above_limit > 0) keys.push_back(container.key);
  }
  return keys;
}

}  // namespace snug
