#include "config/defaults.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

// Where a request and a limit from different entries clash, the weaker moves to meet the stronger.
void lay_over(ChosenDefault& chosen, const Resources& stronger, const std::string& from) {
  for (const Resource which : kResources) {
    Amount& request = chosen.resources.requests[which];
    Amount& limit = chosen.resources.limits[which];
    const Amount& new_request = stronger.requests[which];
    const Amount& new_limit = stronger.limits[which];
    if (new_request || (new_limit && request > new_limit)) {
      request = new_request ? new_request : new_limit;
      chosen.request_from[which] = from;
    }
    if (new_limit || (limit && request > limit)) {
      limit = new_limit ? new_limit : request;
      chosen.limit_from[which] = from;
    }
  }
}

}  // namespace

ChosenDefault ChosenDefault::with_small_requests() const {
  ChosenDefault whole = *this;
  for (const Resource which : kResources) {
    if (resources.requests[which] || !resources.limits[which]) continue;
    whole.resources.requests[which] = std::min(kSmallRequest[which], *resources.limits[which]);
    whole.request_from[which] = limit_from[which];
  }
  return whole;
}

std::optional<int> Defaults::node_count(const Inventory& inventory) const {
  if (nodes || inventory.nodes.empty()) return nodes;
  return static_cast<int>(inventory.nodes.size());
}

std::vector<const Default*> Defaults::entries_for(const ContainerKey& key, Role role) const {
  std::vector<const Default*> entries = matching(containers, key);
  if (role != Role::kInit || !init_containers) return entries;
  // It says more about a container than `*` does, and less than any part of its name.
  const auto for_any_name = std::ranges::count_if(containers, [&](const auto& entry) {
    const auto rank = entry.first.rank_for(key);
    return rank && rank->front() == 0;
  });
  entries.insert(entries.begin() + for_any_name, &*init_containers);
  return entries;
}

ChosenDefault Defaults::choose(const std::vector<const Default*>& entries,
                               std::optional<int> count) const {
  ChosenDefault chosen;
  for (const Default* entry : entries) {
    const std::string place = fmt::format("{}:{}", file, entry->line);
    lay_over(chosen, entry->resources, place);
    if (entry->tiers.empty()) continue;
    if (!count) return {.unknown_tier = place};
    const Tier& tier = *std::ranges::find_if(
        entry->tiers, [&](const Tier& one) { return !one.max_nodes || count <= one.max_nodes; });
    lay_over(chosen, tier.resources,
             fmt::format("{}:{}, the tier for {}", file, tier.line, count_of(*count, "node")));
  }
  return chosen;
}

}  // namespace snug
