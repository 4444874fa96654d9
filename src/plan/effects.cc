#include "plan/effects.h"

#include <algorithm>
#include <map>

#include "platform/fargate.h"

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

PodSpec with_resources(PodSpec spec, const NewResources& made) {
  for (Container& container : spec.containers) {
    if (made.contains(container.name)) container.resources = made.at(container.name);
  }
  return spec;
}

// The advice's size prices only the advice, and a run can make more or less than that.
void set_billed_size(Advice& row, const PodSpec& before, const PodSpec& after) {
  const auto size = billed_size(effective_request(after));
  if (!size) return row.rates.reset();
  // A pod's annotation can differ from the calculation, and the same sum is the same bill.
  const bool stays = row.fargate->current && size == billed_size(effective_request(before));
  row.fargate->suggested = stays ? row.fargate->current : size;
}

}  // namespace

std::vector<Advice> advice_as_made(std::span<const Advice> advice, std::span<const Change> changes,
                                   std::span<const ChangeOutcome> outcomes) {
  std::multimap<ContainerKey, const Advice*> by_key;
  for (const Advice& row : advice) by_key.emplace(row.key, &row);

  std::vector<Advice> rows;
  for (const auto& [workload, made] : new_resources(changes, outcomes)) {
    const PodSpec spec = with_resources(workload->spec, made);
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
      row.suggested = changed == made.end() ? row.current : changed->second;
      if (row.fargate) set_billed_size(row, workload->spec, spec);
    }
  }
  return rows;
}

std::vector<QosChange> qos_changes_made(std::span<const Change> changes,
                                        std::span<const ChangeOutcome> outcomes) {
  std::vector<QosChange> found;
  for (const auto& [workload, made] : new_resources(changes, outcomes)) {
    const QosChange change{workload, qos_of(workload->spec),
                           qos_of(with_resources(workload->spec, made))};
    if (change.before != change.after) found.push_back(change);
  }
  return found;
}

}  // namespace snug
