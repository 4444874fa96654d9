#include "plan/effects.h"

#include <algorithm>
#include <map>

namespace snug {
namespace {

// By container, as the pod will get them.
using NewResources = std::map<std::string, Resources>;

// Workloads lie in one vector, so the order of their addresses is that of their keys.
std::map<const Workload*, NewResources> new_resources(std::span<const Change> changes,
                                                      std::span<const ChangeOutcome> outcomes) {
  std::map<const Workload*, NewResources> made;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const Change& change = changes[at];
    if (!change.resources || change.workload == nullptr) continue;
    if (outcomes[at].state == ChangeOutcome::State::kLeft) continue;
    made[change.workload][change.resources->container] = admitted(
        outcomes[at].reached.value_or(change.resources->after), change.workload->limit_ranges);
  }
  return made;
}

}  // namespace

std::vector<Advice> advice_as_made(std::span<const Advice> advice, std::span<const Change> changes,
                                   std::span<const ChangeOutcome> outcomes) {
  std::multimap<ContainerKey, const Advice*> by_key;
  for (const Advice& row : advice) by_key.emplace(row.key, &row);

  std::vector<Advice> rows;
  for (const auto& [workload, made] : new_resources(changes, outcomes)) {
    const std::size_t first = rows.size();
    bool follows_advice = true;
    for (const WorkloadContainer& own : workload->containers) {
      // Files can define a workload twice.
      const auto [begin, end] = by_key.equal_range({workload->key, own.container.name});
      auto found = std::find_if(begin, end, [&](const auto& entry) {
        return entry.second->current == own.container.resources;
      });
      if (found == end) found = begin;
      if (found == end) continue;
      Advice& row = rows.emplace_back(*found->second);
      by_key.erase(found);
      const auto changed = made.find(own.container.name);
      const Resources after = changed == made.end() ? row.current : changed->second;
      follows_advice =
          follows_advice && after.requests == row.suggested.value_or(row.current).requests;
      row.suggested = after;
    }
    // The billed size was worked out for the advice, so it prices nothing else.
    for (Advice& row : std::span(rows).subspan(first)) {
      if (row.fargate && !follows_advice) row.rates.reset();
    }
  }
  return rows;
}

std::vector<QosChange> qos_changes_made(std::span<const Change> changes,
                                        std::span<const ChangeOutcome> outcomes) {
  std::vector<QosChange> found;
  for (const auto& [workload, made] : new_resources(changes, outcomes)) {
    PodSpec spec = workload->spec;
    for (Container& container : spec.containers) {
      if (made.contains(container.name)) container.resources = made.at(container.name);
    }
    const QosChange change{workload, qos_of(workload->spec), qos_of(spec)};
    if (change.before != change.after) found.push_back(change);
  }
  return found;
}

}  // namespace snug
