#pragma once

#include "cost/money.h"
#include "nodes/fit.h"

namespace snug {

// A pool's cheapest option that holds its pods, or else today's type. Null if there is neither.
const FitOption* best_option(const PoolFit& pool);

// Today's nodes, and each pool's best option. One pool with an unknown figure makes its sum
// unknown.
struct PoolTotals {
  int pools = 0;
  int nodes = 0;
  Money monthly = 0;
  std::optional<int> best_nodes = 0;
  Money best_monthly = 0;
  Money best_monthly_change = 0;

  void add(const PoolTotals& cluster);
};

PoolTotals total_of(const Fit& fit);

}  // namespace snug
