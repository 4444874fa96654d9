#include "fix/withholding.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.h"

namespace snug {
namespace {

using Numbers = std::map<std::pair<WorkloadKey, std::string>, Resources>;

// What is to be written, by workload and container.
Numbers numbers_in(const FixPlan& plan) {
  Numbers numbers;
  for (const Change& change : plan.changes) {
    if (change.workload == nullptr || !change.resources) continue;
    numbers[{change.workload->key, change.resources->container}] = change.resources->after;
  }
  return numbers;
}

}  // namespace

ClusterState without_history_of(const ClusterState& state, const WhyWithheld& shared) {
  Inventory inventory = state.inventory();
  History history = state.history;
  std::set<WorkloadKey> keys;
  std::set<const Pod*> pods;
  for (const Workload& workload : state.all_workloads()) {
    if (!shared.contains(workload.key)) continue;
    keys.insert({workload.key, {workload.key.ns, workload.key.name, ""}});
    if (const std::string& primary = workload.served_by; !primary.empty()) {
      keys.insert({{workload.key.ns, primary, workload.key.kind}, {workload.key.ns, primary, ""}});
    }
    pods.insert(workload.pods.begin(), workload.pods.end());
  }
  for (std::size_t at = 0; at < inventory.pods.size(); ++at) {
    if (pods.contains(&state.inventory().pods[at])) inventory.pods.edit(at).troubles.clear();
  }
  history.summaries.erase_if([&](const ContainerKey& key) { return keys.contains(key.workload); });

  ClusterState copy(std::move(inventory), state.scope());
  copy.history = std::move(history);
  copy.read_at = state.read_at;
  copy.context = state.context;
  copy.inputs = state.inputs;
  copy.addons = state.addons;
  for (std::size_t at = 0; at < state.all_workloads().size(); ++at) {
    const Workload& workload = state.all_workloads()[at];
    for (const Hold& hold : workload.holds) {
      if (!has(copy.all_workloads()[at].holds, hold)) copy.hold(workload.key, hold);
    }
  }
  return copy;
}

void explain_shared_sources(const WhyWithheld& shared, const FixPlan& whole, FixPlan& plan) {
  // That it has no history is not the reason.
  std::erase_if(plan.held_back, [&](const HeldBack& held) {
    return shared.contains(held.workload) &&
           std::ranges::none_of(whole.held_back, [&](const HeldBack& other) {
             return std::tie(other.workload, other.reason) == std::tie(held.workload, held.reason);
           });
  });
  const Numbers written = numbers_in(plan);
  for (const auto& [container, wanted] : numbers_in(whole)) {
    const auto& [key, name] = container;
    if (!shared.contains(key)) continue;
    if (written.contains(container) && written.at(container) == wanted) continue;
    plan.held_back.push_back({key, name, kAdviceFix, shared.at(key)});
  }
}

void withdraw_changes(const WhyWithheld& workloads, FixPlan& plan) {
  std::erase_if(plan.changes, [&](const Change& change) {
    return change.workload != nullptr && workloads.contains(change.workload->key);
  });
  std::erase_if(plan.held_back,
                [&](const HeldBack& held) { return workloads.contains(held.workload); });
  for (const auto& [key, reason] : workloads) {
    plan.held_back.push_back({key, "", kAdviceFix, reason});
  }
}

void withdraw_with_groups(const std::map<const Change*, std::string>& reasons, FixPlan& plan) {
  std::set<int> groups;
  for (const auto& [change, reason] : reasons) {
    if (change->group != 0) groups.insert(change->group);
    plan.held_back.push_back({change->workload->key,
                              change->resources ? change->resources->container : "",
                              change->rules.empty() ? kAdviceFix : change->rules.front(), reason});
  }
  std::vector<Change> kept;
  for (Change& change : plan.changes) {
    if (!reasons.contains(&change) && !groups.contains(change.group)) {
      kept.push_back(std::move(change));
    }
  }
  plan.changes = std::move(kept);
}

}  // namespace snug
