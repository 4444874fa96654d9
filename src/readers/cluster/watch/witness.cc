#include "cluster/watch/witness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/os/clock.h"
#include "kube/kills.h"

namespace snug {
namespace {

constexpr Seconds kEvictionsKept = kDay;
// A kubelet usually applies a resize within this.
constexpr Seconds kResizeTakes = kMinute;

std::string pod_key(const Eviction& eviction) { return eviction.ns + "/" + eviction.pod; }

// An Event and a pod's status tell of one eviction, at slightly different times.
bool has_eviction(const std::multimap<std::string, Timestamp>& times, const Eviction& eviction) {
  const auto [first, last] = times.equal_range(pod_key(eviction));
  return std::any_of(first, last, [&](const auto& known) {
    return known.second == 0 || eviction.at == 0 ||
           std::abs(known.second - eviction.at) <= kSameEviction;
  });
}

// The kill came after `before`, and a resize may have come on either side of it.
Amount limit_at_kill(const Pod* before, const Pod& pod, const std::string& container,
                     Timestamp at) {
  const Amount limit = memory_limit_in(*pod.spec, container);
  if (pod.resized_at && *pod.resized_at != 0 && at > *pod.resized_at + kResizeTakes) return limit;
  if (before != nullptr) return memory_limit_in(*before->spec, container);
  return pod.resized_at == 0 ? limit : std::nullopt;
}

template <typename Item>
void push_bounded(std::deque<Item>& items, Item item, std::size_t& lost) {
  items.push_back(std::move(item));
  if (items.size() <= Witness::kMost) return;
  items.pop_front();
  ++lost;
}

}  // namespace

void Witness::see(const Pod* before, const Pod& pod) {
  // A StatefulSet's pods keep their names.
  if (before != nullptr && before->meta.created != pod.meta.created) before = nullptr;
  for (const ContainerTrouble& trouble : pod.troubles) {
    const std::optional<Timestamp> known =
        before != nullptr ? before->trouble_of(trouble.container).oom_killed_at : std::nullopt;
    for (const auto& at : {trouble.earlier_oom_killed_at, trouble.oom_killed_at}) {
      if (!at || at <= known) continue;
      add({pod.meta.ns,
           pod.meta.owner,
           trouble.container,
           {.at = *at != 0 ? *at : now(),
            .limit = limit_at_kill(before, pod, trouble.container, *at),
            .pod = pod.meta.name,
            .of_child = trouble.only_child_killed && at == trouble.oom_killed_at,
            .undated = *at == 0}},
          *at != 0 ? *at : pod.meta.created);
    }
  }
  if (before != nullptr && !before->eviction.empty()) return;
  for (const Eviction& eviction : pod.eviction) see(eviction);
}

void Witness::add(WitnessedKill kill, Timestamp reported_at) {
  const std::size_t hash = std::hash<std::string>()(
      fmt::format("{}/{}/{}/{}", kill.ns, kill.kill.pod, kill.container, reported_at));
  const std::lock_guard lock(mutex_);
  if (!kill_hashes_.insert(hash).second) return;
  kill_order_.push_back(hash);
  if (kill_order_.size() > kMost) {
    kill_hashes_.erase(kill_order_.front());
    kill_order_.pop_front();
  }
  push_bounded(new_kills_, std::move(kill), lost_);
}

void Witness::see(const Eviction& eviction) {
  const std::lock_guard lock(mutex_);
  if (has_eviction(eviction_times_, eviction)) return;
  eviction_times_.emplace(pod_key(eviction), eviction.at);
  evictions_.push_back({eviction, now()});
  if (evictions_.size() > kMost) forget_oldest_eviction();
  push_bounded(new_evictions_, eviction, lost_);
}

void Witness::forget_oldest_eviction() {
  // Entries of one key are in the order that they came.
  eviction_times_.erase(eviction_times_.lower_bound(pod_key(evictions_.front().eviction)));
  evictions_.pop_front();
}

Witnessed Witness::take(std::size_t& lost) {
  const std::lock_guard lock(mutex_);
  Witnessed taken{{new_kills_.begin(), new_kills_.end()},
                  {new_evictions_.begin(), new_evictions_.end()}};
  new_kills_.clear();
  new_evictions_.clear();
  lost = std::exchange(lost_, 0);
  return taken;
}

void Witness::add_recent_evictions(const Scope& scope, Inventory& inventory) {
  EvictionTimes shown;
  const auto note = [&](const Eviction& eviction) {
    shown.emplace(pod_key(eviction), eviction.at);
  };
  std::ranges::for_each(inventory.evictions, note);
  for (const Pod& pod : inventory.pods) std::ranges::for_each(pod.eviction, note);

  const std::lock_guard lock(mutex_);
  while (!evictions_.empty() && evictions_.front().seen_at < now() - kEvictionsKept) {
    forget_oldest_eviction();
  }
  for (const auto& [eviction, seen_at] : evictions_) {
    if (scope.has_namespace(eviction.ns) && !has_eviction(shown, eviction)) {
      inventory.evictions.push_back(eviction);
    }
  }
}

}  // namespace snug
