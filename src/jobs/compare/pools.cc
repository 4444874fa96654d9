#include "compare/pools.h"

#include <algorithm>
#include <set>

#include "kube/pod_math.h"

namespace snug::rollout {
namespace {

// Shares of a pool's usage that have a figure on one side only.
constexpr double kUnknownWorthSaying = 0.1;
constexpr double kUnknownForNoFigure = 0.5;

void add_share(PerResource<double>& sum, const Load& load, double share) {
  for (const Resource which : kResources) sum[which] += load.used[which] * share;
}

}  // namespace

void PoolTotals::add(const Pair& pair, const std::vector<Loads>& loads) {
  Sides<Shares> shares;
  for (const Side side : kSides) shares[side] = place_pods(pair.workloads()[side], side);
  // What history shows on a side with no pods, such as between a Job's runs, ran where the others
  // do.
  if (shares.before.empty()) shares.before = shares.after;
  if (shares.after.empty()) shares.after = shares.before;
  for (const Loads& container : loads) add_loads(container, shares, pair.newest().is_batch);
}

PoolTotals::Shares PoolTotals::place_pods(const Workload* workload, Side side) {
  Shares shares;
  if (workload == nullptr) return shares;
  int placed = 0;
  for (const Pod* pod : workload->pods) {
    const Node* node = states_[side]->node_named(pod->node);
    if (node == nullptr || !(pod->is_active() || workload->is_batch)) continue;
    const std::string name = node->pool();
    ++shares[name];
    ++placed;
    pools_[name].is_used = true;
    if (!pod->is_active()) continue;
    const Total request = effective_request(*pod->spec);
    for (const Resource which : kResources)
      pools_[name].pool.requested[which][side] += request[which];
  }
  for (auto& [name, share] : shares) share /= placed;
  return shares;
}

void PoolTotals::add_loads(const Loads& loads, const Sides<Shares>& shares, bool is_batch) {
  const std::optional<Load> usual = loads.usual();
  const bool is_known = usual && loads.after;
  // What is known on one side only stands on both, so that it moves nothing.
  const Load before = usual.value_or(loads.after.value_or(Load{}));
  const Load after = loads.after.value_or(before);
  for (const auto& [name, share] : shares.before) {
    Sums& sums = pools_[name];
    add_share(sums.used.before, before, share);
    add_share(sums.latest, loads.latest.value_or(before), share);
    for (std::size_t day = 0; day < sums.days.size(); ++day) {
      add_share(sums.days[day], day < loads.earlier_days.size() ? loads.earlier_days[day] : before,
                share);
    }
    sums.days_known = std::max(sums.days_known, loads.earlier_days.size());
    if (!is_known && !is_batch) add_share(sums.unknown, before, share);
    sums.has_figures = sums.has_figures || (is_known && (!is_batch || after.observed > 0));
    sums.lacks_figures = sums.lacks_figures || !is_known;
  }
  for (const auto& [name, share] : shares.after) {
    Sums& sums = pools_[name];
    add_share(sums.used.after, after, share);
    sums.has_figures = sums.has_figures || (is_known && after.observed > 0);
    sums.lacks_figures = sums.lacks_figures || !is_known;
  }
}

void PoolTotals::count_nodes(Side side) {
  std::set<std::string_view> occupied;
  for (const Pod& pod : states_[side]->inventory().pods) {
    if (pod.is_active() && pod.meta.owner.kind != "DaemonSet") occupied.insert(pod.node);
  }
  for (const Node& node : states_[side]->inventory().nodes) {
    PoolChange& pool = pools_[node.pool()].pool;
    pool.is_fargate = node.is_fargate();
    const bool is_drained = node.cordoned && !occupied.contains(node.meta.name);
    if (is_drained) continue;
    ++pool.nodes[side];
    for (const Resource which : kResources)
      pool.allocatable[which][side] += node.allocatable[which];
  }
}

PoolChange PoolTotals::complete(Sums sums) {
  PoolChange& pool = sums.pool;
  double unknown = sums.lacks_figures && !sums.has_figures ? 1 : 0;
  for (const Resource which : kResources) {
    const double before = sums.used.before[which];
    if (before > 0) unknown = std::max(unknown, sums.unknown[which] / before);
  }
  pool.usage_known = unknown <= kUnknownWorthSaying;
  if (unknown > kUnknownForNoFigure || !sums.has_figures) return pool;

  for (const Resource which : kResources) {
    pool.used[which] = {sums.used.before[which], sums.used.after[which]};
    std::vector<double> days{sums.used.before[which]};
    for (std::size_t day = 0; day < sums.days_known; ++day) days.push_back(sums.days[day][which]);
    std::ranges::sort(days, std::greater());
    // One bad day is not usual.
    double& busy = pool.used_on_busy_days[which] = days[sums.days_known >= 3 ? 1 : 0];
    // An autoscaler had sized the earlier nodes for the load of that moment, not of these hours.
    if (pool.nodes.differs()) busy = std::max(busy, sums.latest[which]);
  }
  return pool;
}

std::vector<PoolChange> PoolTotals::finish(bool with_unused_pools) {
  std::vector<PoolChange> pools;
  if (states_.before->inventory().nodes.empty() || states_.after->inventory().nodes.empty()) {
    return pools;
  }
  for (const Side side : kSides) count_nodes(side);
  const std::string& chosen = states_.after->scope().pool;
  for (auto& [name, sums] : pools_) {
    if (chosen.empty() ? !sums.is_used && !with_unused_pools : name != chosen) continue;
    sums.pool.name = name;
    pools.push_back(complete(std::move(sums)));
  }
  return pools;
}

}  // namespace snug::rollout
