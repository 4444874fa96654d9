#include <algorithm>

#include "nodes/packing/scheduler.h"

namespace snug {
namespace {

using Kind = PlacementRule::Kind;

// The resource that most nodes lack, unless some node has room for the pod.
std::optional<std::size_t> scarcest(const SimulatedPool& pool, int group) {
  std::vector<int> lacking(pool.layout().allocatable.size());
  for (int node = 0; node < pool.size(); ++node) {
    bool has_room = node != pool.lost();
    for (std::size_t resource = 0; resource < lacking.size(); ++resource) {
      if (pool.free(resource)[node] >= pool.request(group, resource)) continue;
      ++lacking[resource];
      has_room = false;
    }
    if (has_room) return std::nullopt;
  }
  return std::ranges::max_element(lacking) - lacking.begin();
}

}  // namespace

Unschedulable SimulatedScheduler::refusal() const {
  Unschedulable refusal;
  bool lacks_zone = false;
  for (int zone = 0; zone < layout_.zone_count(); ++zone) {
    lacks_zone = lacks_zone || pool_.nodes_in(zone) == 0;
    refusal.more_nodes_help = refusal.more_nodes_help || zone_admits(zone);
  }
  std::string_view what = "zone";
  int most_refused = 0;
  for (const Tally& tally : tallies_) {
    const PlacementRule& rule = tally.rule();
    if (rule.kind == Kind::kJoin || rule.kind == Kind::kSpread) refusal.other_pods_help = true;
    if (rule.kind == Kind::kJoin && tally.fewest() > 0 && !tally.has_pods()) {
      refusal.more_nodes_help = false;
    }
    int refused = 0;
    for (int node = 0; node < pool_.size(); ++node) {
      refused += tally.admits(rule.per_node() ? node : pool_.zone_of(node)) ? 0 : 1;
    }
    if (refused > most_refused) what = rule.what;
    most_refused = std::max(most_refused, refused);
  }
  const auto resource = refusal.more_nodes_help ? scarcest(pool_, group_) : std::nullopt;
  refusal.cause = resource ? resource_binding(layout_.compiled, *resource)
                           : rule_binding(layout_.compiled, what, group_);
  refusal.rule = what;
  refusal.more_nodes_help =
      lacks_zone || (refusal.more_nodes_help && !pool_.has_empty_node_in_every_zone());
  return refusal;
}

}  // namespace snug
