#include "compare/workload_pair.h"

#include <algorithm>

#include "base/text.h"

namespace snug::rollout {
namespace {

// New pods are starting, and the old ones still run beside them.
constexpr Seconds kSettling = 5 * kMinute;

const WorkloadContainer* container_in(const Workload* workload, const std::string& name) {
  if (workload == nullptr) return nullptr;
  for (const WorkloadContainer& own : workload->containers) {
    if (own.container.name == name) return &own;
  }
  return nullptr;
}

bool is_same_version(const Pod& one, const Pod& other) {
  constexpr std::string_view kRevision = "controller-revision-hash";
  // Each run of a CronJob has an owner of its own.
  return (one.meta.owner == other.meta.owner || one.meta.owner.kind == "Job") &&
         one.meta.labels[kRevision] == other.meta.labels[kRevision] &&
         one.spec->containers == other.spec->containers;
}

bool runs(const Workload* workload, const WorkloadContainer* own) {
  return own != nullptr && (own->replicas > 0 || workload->is_batch);
}

}  // namespace

WorkloadPair::WorkloadPair(Sides<const ClusterState*> read, Sides<const Workload*> matched,
                           Sides<Timestamp> ends)
    : states(read), workloads(matched), at(ends) {
  std::vector<const Pod*> versions;
  const auto is_known = [&](const Pod* pod) {
    return std::ranges::any_of(versions,
                               [&](const Pod* old) { return is_same_version(*pod, *old); });
  };
  if (workloads.before != nullptr) {
    for (const Pod* pod : workloads.before->pods) {
      earlier_pods_[pod->meta.name] = pod;
      if (!is_known(pod)) versions.push_back(pod);
    }
  }
  if (workloads.after != nullptr) {
    for (const Pod* pod : workloads.after->pods) {
      if (!is_known(pod)) new_version_[pod->meta.name] = pod;
    }
  }
  since = find_start();
}

Timestamp WorkloadPair::find_start() const {
  if (workloads.after == nullptr || newest().is_batch) return at.before;
  std::vector<Timestamp> starts;
  for (const auto& [name, pod] : new_version_) {
    starts.push_back(pod->meta.created);
    // The first pods of the new version may have been replaced since.
    for (const Controller* child : newest().children) {
      if (child->meta.name == pod->meta.owner.name && is_within_history(child->meta.created)) {
        starts.push_back(child->meta.created);
      }
    }
  }
  if (!starts.empty() && is_within_history(std::ranges::min(starts))) {
    return std::ranges::min(starts);
  }
  // The objects' times lie outside the history, which may itself show when all pods were replaced.
  starts.clear();
  for (const WorkloadContainer& own : newest().containers) {
    const Summary& later = summary(Side::kAfter, own.container.name);
    if (own.container.role != Role::kInit && !later.periods.empty()) {
      starts.push_back(later.last_pods_since);
    }
  }
  const bool shown = !starts.empty() && is_within_history(std::ranges::min(starts));
  return shown ? std::ranges::min(starts) : at.before;
}

std::vector<std::string> WorkloadPair::container_names() const {
  std::vector<std::string> names;
  for (const Workload* workload : {workloads.after, workloads.before}) {
    if (workload == nullptr) continue;
    for (const WorkloadContainer& own : workload->containers) {
      if (!has(names, own.container.name)) names.push_back(own.container.name);
    }
  }
  return names;
}

Sides<const WorkloadContainer*> WorkloadPair::container(const std::string& name) const {
  return {container_in(workloads.before, name), container_in(workloads.after, name)};
}

const Summary& WorkloadPair::summary(Side side, const std::string& container) const {
  static const Summary none;
  SummaryPointer& found = loaded_[{side, container}];
  if (!found) found = states[side]->history.find({newest().key, container});
  return found != nullptr ? *found : none;
}

bool WorkloadPair::rolled_out() const {
  if (workloads.after == nullptr) return false;
  // With no pods before, as between a CronJob's runs, a pod shows no new version.
  if (!new_version_.empty() && !earlier_pods_.empty()) return true;
  return std::ranges::any_of(container_names(), [&](const auto& name) {
    const auto [before, after] = container(name);
    return before == nullptr || after == nullptr ||
           before->container.resources != after->container.resources;
  });
}

const Pod* WorkloadPair::earlier_self(const Pod& pod) const {
  const auto found = earlier_pods_.find(pod.meta.name);
  // A StatefulSet's new pod has the old one's name.
  const bool same = found != earlier_pods_.end() && found->second->meta.created == pod.meta.created;
  return same ? found->second : nullptr;
}

bool WorkloadPair::is_new_pod(const std::string& name) const {
  const auto found = new_version_.find(name);
  return found != new_version_.end() && earlier_self(*found->second) == nullptr;
}

Loads WorkloadPair::loads(const std::string& name) const {
  const auto [before, after] = container(name);
  const std::vector<Period>& earlier = summary(Side::kBefore, name).periods;
  const std::vector<Period>& later = summary(Side::kAfter, name).periods;
  const History& history = states.after->history;
  const Timestamp from = since > at.before ? since + kSettling : since;
  const bool was_read = !history.is_absent() && !history.failures.contains(newest().key);
  Loads loads = measure_loads({
      // The later history reaches back too, where the first snapshot has none.
      .before = earlier.empty() ? later : earlier,
      .after = later,
      .before_until = at.before,
      .after_window = {std::max(from, history.window.start), was_read ? at.after : from},
      .is_batch = newest().is_batch && !later.empty(),
      .is_gone = !runs(workloads.after, after),
  });
  if (!runs(workloads.before, before) && loads.earlier_days.empty()) loads.latest = Load{};
  return loads;
}

}  // namespace snug::rollout
