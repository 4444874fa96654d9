#include "compare/compare.h"

#include <fmt/format.h>

#include "base/error.h"
#include "compare/pools.h"
#include "compare/rules.h"
#include "compare/troubles.h"

namespace snug {
namespace {

using rollout::Load;
using rollout::Loads;
using rollout::Pair;

// Until then, a pod that has a node is taken to be starting.
constexpr Seconds kLongestStart = 10 * kMinute;

Timestamp end_of(const ClusterState& state) {
  return state.history.is_absent() ? state.read_at : state.history.window.end;
}

void require_order(const ClusterState& before, const ClusterState& after) {
  const bool both_have_history = !before.history.is_absent() && !after.history.is_absent();
  const bool by_history = both_have_history && end_of(before) != end_of(after);
  const Sides<Timestamp> at = by_history ? Sides<Timestamp>{end_of(before), end_of(after)}
                                         : Sides<Timestamp>{before.read_at, after.read_at};
  if (at.before <= at.after) return;
  throw Error(fmt::format("the state before is from {}, which is later than the state after, {}",
                          format_rfc3339(at.before), format_rfc3339(at.after)),
              "Name the earlier snapshot first, and check --end");
}

// With no CPU limit there are no CFS periods, and no throttling. With one, their absence says
// nothing.
std::optional<double> throttled_share(const std::optional<Load>& load,
                                      const std::optional<Resources>& resources) {
  if (!resources) return std::nullopt;
  if (!resources->limits.cpu) return 0;
  if (!load || load->cfs_periods <= 0) return std::nullopt;
  return std::min(load->cfs_throttled / load->cfs_periods, 1.0);
}

void count_pending(const Workload& workload, Timestamp now, Side side, WorkloadChange& change) {
  for (const Pod* pod : workload.pods) {
    const Seconds age = now - pod->meta.created;
    if (!pod->is_active() || !pod->pending || (!pod->node.empty() && age < kLongestStart)) continue;
    ++change.pending[side];
    if (side == Side::kAfter) change.longest_pending = std::max(change.longest_pending, age);
  }
}

void add_usage(const Loads& loads, ContainerChange& container, WorkloadChange& workload) {
  const Sides<std::optional<Load>> load{loads.usual(), loads.after};
  for (const Side side : kSides) {
    container.throttled[side] = throttled_share(load[side], container.resources[side]);
    if (!load[side]) continue;
    for (const Resource which : kResources) container.used[which][side] = load[side]->used[which];
    workload.mean_replicas[side] =
        std::max(workload.mean_replicas[side].value_or(0), load[side]->replicas);
  }
  if (!container.resources.after) return;
  const bool has_run = load.after && (!workload.is_batch || load.after->observed > 0);
  workload.usage_known = workload.usage_known && load.before && has_run;
  workload.history_after = std::max(workload.history_after, loads.history_after);
  workload.same_hours = workload.same_hours || !loads.earlier_days.empty();
}

WorkloadChange measure(const Pair& pair, Sides<const ClusterState*> states,
                       rollout::PoolTotals& pools) {
  WorkloadChange change{.key = pair.newest().key,
                        .rolled_out = pair.rolled_out(),
                        .is_batch = pair.newest().is_batch,
                        .has_hpa = !pair.newest().hpas.empty(),
                        .since = pair.since(),
                        .evictions = rollout::new_evictions(pair, states)};
  for (const Side side : kSides) {
    const Workload* workload = pair.workloads()[side];
    if (workload == nullptr) continue;
    change.replicas[side] = workload->replicas;
    count_pending(*workload, states[side]->read_at, side, change);
  }
  std::vector<Loads> loads;
  for (const std::string& name : pair.container_names()) {
    ContainerChange& container = change.containers.emplace_back(ContainerChange{.name = name});
    bool keeps_running = false;
    for (const Side side : kSides) {
      const WorkloadContainer* own = pair.container(name)[side];
      if (own == nullptr) continue;
      container.resources[side] = own->container.resources;
      keeps_running = own->container.role != Role::kInit;
    }
    rollout::count_troubles(pair, container);
    if (keeps_running) add_usage(loads.emplace_back(pair.loads(name)), container, change);
  }
  pools.add(pair, loads);
  return change;
}

// A workload that either side's -l or --pool selects is looked at on both.
std::map<WorkloadKey, Sides<const Workload*>> match_workloads(Sides<const ClusterState*> states) {
  std::map<WorkloadKey, Sides<const Workload*>> matched;
  for (const Side side : kSides) {
    for (const Workload* workload : states[side]->workloads()) matched[workload->key];
  }
  for (const Side side : kSides) {
    for (const Workload& workload : states[side]->all_workloads()) {
      const auto found = matched.find(workload.key);
      if (found != matched.end()) found->second[side] = &workload;
    }
  }
  return matched;
}

}  // namespace

Rollout compare(const ClusterState& before, const ClusterState& after) {
  require_order(before, after);
  const Sides<const ClusterState*> states{&before, &after};
  const Scope& scope = after.scope();
  Rollout result{.at = {end_of(before), end_of(after)}, .whole_cluster = !scope.splits_pools()};
  rollout::PoolTotals pools(states);
  for (const auto& [key, workloads] : match_workloads(states)) {
    result.workloads.push_back(measure(Pair(states, workloads, result.at), states, pools));
  }
  result.pools = pools.finish(result.whole_cluster);
  rollout::judge(result, after.history);
  return result;
}

}  // namespace snug
