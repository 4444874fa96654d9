// A kill can be reported twice, by the pod's status and a scrape later by history, and on either
// side. A status holds only the pod's last kill, and its time may be missing or far from the
// history.

#include <algorithm>

#include "compare/workload_pair.h"

namespace snug::rollout {
namespace {

// How long after a pod's status the history can show the same kill, and how long before.
constexpr Seconds kLag = 10 * kMinute;
constexpr Seconds kLead = 2 * kMinute;

std::span<const Pod* const> pods_of(const Workload* workload) {
  return workload != nullptr ? workload->pods : std::span<const Pod* const>();
}

bool reports(const Kill& kill, const std::string& pod, Timestamp status_time) {
  return kill.pod == pod && !kill.of_child && kill.at >= status_time - kLead &&
         (kill.undated || kill.at <= status_time + kLag);
}

// A pod that is waiting to be replaced can still die of the limit that the rollout raises.
bool is_lifted(const ContainerChange& container, Amount limit) {
  const auto& [before, after] = container.resources;
  return limit && before && after && limit == before->limits.memory &&
         after->limits.memory.value_or(kMaxAmount) > limit;
}

// The mark has no time. It counts if it is new, or if the change may have brought it about.
bool fills_limit(const WorkloadPair& pair, const ContainerChange& container) {
  const auto& after = container.resources.after;
  if (!after || !(after->limits.memory > 0)) return false;
  const Bytes full = *after->limits.memory - std::min(kMi, *after->limits.memory / 100);
  const auto reaches = [&](const Summary& summary) { return summary.marks.high_water >= full; };
  return reaches(pair.summary(Side::kAfter, container.name)) &&
         (pair.rolled_out() || !reaches(pair.summary(Side::kBefore, container.name)));
}

// Those of the later history, less the ones that the before side had in any form.
std::vector<Kill> unknown_kills(const WorkloadPair& pair, ContainerChange& container) {
  const std::vector<Kill>& earlier = pair.summary(Side::kBefore, container.name).kills;
  std::vector<Kill> kills = pair.summary(Side::kAfter, container.name).kills;
  std::erase_if(kills, [&](const Kill& kill) { return kill.at <= pair.at.before; });
  container.earlier_oom_kills = static_cast<int>(earlier.size());
  for (const Pod* pod : pods_of(pair.workloads.before)) {
    const auto at = pod->trouble_of(container.name).oom_killed_at;
    const auto is_same = [&](const Kill& kill) { return reports(kill, pod->meta.name, *at); };
    if (!at || std::ranges::any_of(earlier, is_same)) continue;
    ++container.earlier_oom_kills;
    if (const auto late = std::ranges::find_if(kills, is_same); late != kills.end()) {
      kills.erase(late);
    }
  }
  return kills;
}

// With no time to tell them apart, another restart is another kill.
bool is_new_kill(const ContainerTrouble& now, const ContainerTrouble& then) {
  return now.oom_killed_at && (now.oom_killed_at != then.oom_killed_at ||
                               (now.oom_killed_at == 0 && now.restarts > then.restarts));
}

bool follows_change(const WorkloadPair& pair, const ContainerChange& container, const Kill& kill) {
  if (pair.is_new_pod(kill.pod) && pair.newest().key.kind != "StatefulSet") return true;
  return kill.at >= pair.since && !is_lifted(container, kill.limit);
}

// The before side did not see it, so it is new unless it struck an old pod ahead of the change.
bool status_follows_change(const WorkloadPair& pair, const ContainerChange& container,
                           const Pod& pod, Timestamp at) {
  if (pair.is_new_pod(pod.meta.name)) return true;
  if (at != 0 && at < pod.resized_at && container.resources.differs()) return false;
  const Container* own = pod.spec->find(container.name);
  const bool before_change = at > pair.at.before && at < pair.since;
  return !before_change && (own == nullptr || !is_lifted(container, own->resources.limits.memory));
}

}  // namespace

void count_troubles(const WorkloadPair& pair, ContainerChange& container) {
  std::map<std::string, int> kills_by_pod;
  for (const Kill& kill : unknown_kills(pair, container)) {
    if (follows_change(pair, container, kill))
      ++(kill.of_child ? container.child_kills : kills_by_pod[kill.pod]);
  }
  for (const Pod* pod : pods_of(pair.workloads.after)) {
    const ContainerTrouble& now = pod->trouble_of(container.name);
    const Pod* earlier = pair.earlier_self(*pod);
    const ContainerTrouble then =
        earlier != nullptr ? earlier->trouble_of(container.name) : ContainerTrouble{};
    int restarts = std::max(now.restarts - then.restarts, 0);
    if (is_new_kill(now, then)) {
      if (status_follows_change(pair, container, *pod, *now.oom_killed_at)) {
        const bool both_new = now.earlier_oom_killed_at && now.restarts > then.restarts &&
                              now.earlier_oom_killed_at > then.oom_killed_at;
        int& kills = kills_by_pod[pod->meta.name];
        kills = std::max(kills, both_new ? 2 : 1);
      } else {
        restarts = 0;
      }
    }
    container.restarts += restarts;
    container.most_restarts_in_a_pod = std::max(container.most_restarts_in_a_pod, restarts);
  }
  container.oom_kills = container.child_kills;
  for (const auto& [pod, kills] : kills_by_pod) container.oom_kills += kills;
  container.fills_limit = fills_limit(pair, container);
}

std::vector<Eviction> new_evictions(const WorkloadPair& pair) {
  Sides<std::vector<Eviction>> seen;
  for (const Side side : kSides) {
    const Workload* workload = pair.workloads[side];
    if (workload != nullptr) seen[side] = evictions_of(*workload, pair.states[side]->inventory());
  }
  const bool names_repeat = pair.newest().key.kind == "StatefulSet";
  std::erase_if(seen.after, [&](const Eviction& eviction) {
    const auto is_same = [&](const Eviction& known) {
      return known.pod == eviction.pod && (!names_repeat || eviction.at <= known.at + kLag);
    };
    const bool before_change = eviction.at != 0 && eviction.at < pair.since;
    return std::ranges::any_of(seen.before, is_same) ||
           (before_change && (names_repeat || !pair.is_new_pod(eviction.pod)));
  });
  return seen.after;
}

}  // namespace snug::rollout
