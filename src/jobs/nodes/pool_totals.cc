#include "nodes/pool_totals.h"

namespace snug {
namespace {

template <typename Number>
void add_if_known(std::optional<Number>& sum, std::optional<Number> more) {
  sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

}  // namespace

const FitOption* best_option(const PoolFit& pool) {
  const FitOption* best = nullptr;
  for (const FitOption& option : pool.options) {
    const bool is_cheaper = option.monthly() && (best == nullptr || !best->monthly() ||
                                                 option.monthly() < best->monthly());
    if (is_cheaper || (best == nullptr && option.is_todays && option.to_buy())) best = &option;
  }
  return best;
}

void PoolTotals::add(const PoolTotals& cluster) {
  pools += cluster.pools;
  nodes += cluster.nodes;
  add_if_known(best_nodes, cluster.best_nodes);
  monthly = both(monthly, cluster.monthly, kCents);
  best_monthly = both(best_monthly, cluster.best_monthly, kCents);
  best_monthly_change = both(best_monthly_change, cluster.best_monthly_change, kCents);
}

PoolTotals total_of(const Fit& fit) {
  PoolTotals total;
  for (const PoolFit& pool : fit.pools) {
    const FitOption* best = best_option(pool);
    ++total.pools;
    total.nodes += pool.nodes;
    add_if_known(total.monthly, pool.monthly);
    add_if_known(total.best_nodes, best ? best->to_buy() : std::nullopt);
    add_if_known(total.best_monthly, best ? best->monthly() : std::nullopt);
    add_if_known(total.best_monthly_change, best ? pool.monthly_change(*best) : std::nullopt);
  }
  return total;
}

}  // namespace snug
