#pragma once

#include "sizing/backtest.h"

namespace snug {

// The shares that a Score implies, in percent. Each is nothing if there is no whole to divide by.
struct Shares {
  PerResource<std::optional<double>> slack;
  std::optional<double> cpu_time_above;
  std::optional<double> cpu_demand_above;
  std::optional<double> days_above_request;
  std::optional<double> days_above_limit;
};
Shares shares_of(const Score& score);

// What a score reserves, as multiples of what the strategy krr does.
struct Ratios {
  std::optional<double> cpu;
  std::optional<double> memory;
  std::optional<double> memory_limits;
};
Ratios ratios_to_krr(const Backtest& backtest, const Score& score);

// The containers that the chosen strategy would have had killed.
std::vector<ContainerKey> misses_of(const Backtest& backtest);

}  // namespace snug
