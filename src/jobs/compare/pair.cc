#include "compare/pair.h"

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

const Summary& summary_in(const ClusterState& state, const ContainerKey& key) {
  static const Summary none;
  const Summary* found = state.history.find(key);
  return found != nullptr ? *found : none;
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

Pair::Pair(Sides<const ClusterState*> states, Sides<const Workload*> workloads, Sides<Timestamp> at)
    : states_(states), workloads_(workloads), at_(at) {
  find_new_version();
  since_ = find_start();
}

void Pair::find_new_version() {
  std::vector<const Pod*> versions;
  const auto is_known = [&](const Pod* pod) {
    return std::ranges::any_of(versions,
                               [&](const Pod* old) { return is_same_version(*pod, *old); });
  };
  if (workloads_.before != nullptr) {
    for (const Pod* pod : workloads_.before->pods) {
      earlier_pods_[pod->meta.name] = pod;
      if (!is_known(pod)) versions.push_back(pod);
    }
  }
  if (workloads_.after == nullptr) return;
  for (const Pod* pod : workloads_.after->pods) {
    if (!is_known(pod)) new_version_[pod->meta.name] = pod;
  }
}

Timestamp Pair::find_start() const {
  if (workloads_.after == nullptr || newest().is_batch) return at_.before;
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
    const Summary& summary = summary_after(own.container.name);
    if (own.container.role != Role::kInit && !summary.periods.empty()) {
      starts.push_back(summary.last_pods_since);
    }
  }
  const bool shown = !starts.empty() && is_within_history(std::ranges::min(starts));
  return shown ? std::ranges::min(starts) : at_.before;
}

std::vector<std::string> Pair::container_names() const {
  std::vector<std::string> names;
  for (const Workload* workload : {workloads_.after, workloads_.before}) {
    if (workload == nullptr) continue;
    for (const WorkloadContainer& own : workload->containers) {
      if (!has(names, own.container.name)) names.push_back(own.container.name);
    }
  }
  return names;
}

Sides<const WorkloadContainer*> Pair::container(const std::string& name) const {
  return {container_in(workloads_.before, name), container_in(workloads_.after, name)};
}

const Summary& Pair::summary_before(const std::string& container) const {
  return summary_in(*states_.before, {newest().key, container});
}

const Summary& Pair::summary_after(const std::string& container) const {
  return summary_in(*states_.after, {newest().key, container});
}

bool Pair::rolled_out() const {
  if (workloads_.after == nullptr) return false;
  // With no pods before, as between a CronJob's runs, a pod shows no new version.
  if (!new_version_.empty() && !earlier_pods_.empty()) return true;
  return std::ranges::any_of(container_names(), [&](const auto& name) {
    const auto [before, after] = container(name);
    return before == nullptr || after == nullptr ||
           before->container.resources != after->container.resources;
  });
}

const Pod* Pair::earlier_self(const Pod& pod) const {
  const auto found = earlier_pods_.find(pod.meta.name);
  // A StatefulSet's new pod has the old one's name.
  const bool same = found != earlier_pods_.end() && found->second->meta.created == pod.meta.created;
  return same ? found->second : nullptr;
}

bool Pair::is_new_pod(const std::string& name) const {
  const auto found = new_version_.find(name);
  return found != new_version_.end() && earlier_self(*found->second) == nullptr;
}

Loads Pair::loads(const std::string& name) const {
  const auto [before, after] = container(name);
  const std::vector<Period>& earlier = summary_before(name).periods;
  const std::vector<Period>& later = summary_after(name).periods;
  const History& history = states_.after->history;
  const Timestamp from = since_ > at_.before ? since_ + kSettling : since_;
  const bool was_read = !history.is_absent() && !history.failures.contains(newest().key);
  Loads loads = measure_loads({
      // The later history reaches back too, where the first snapshot has none.
      .before = earlier.empty() ? later : earlier,
      .after = later,
      .before_until = at_.before,
      .after_window = {std::max(from, history.window.start), was_read ? at_.after : from},
      .is_batch = newest().is_batch && !later.empty(),
      .is_gone = !runs(workloads_.after, after),
  });
  if (!runs(workloads_.before, before) && loads.earlier_days.empty()) loads.latest = Load{};
  return loads;
}

}  // namespace snug::rollout
