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

const ContainerTrouble& trouble_in(const Pod* pod, const std::string& container) {
  static const ContainerTrouble none;
  return pod != nullptr ? pod->trouble_of(container) : none;
}

std::span<const Pod* const> pods_of(const Workload* workload) {
  return workload != nullptr ? workload->pods : std::span<const Pod* const>();
}

bool reports(const Kill& kill, const std::string& pod, Timestamp status_time) {
  return kill.pod == pod && !kill.of_child && kill.at >= status_time - kLead &&
         (kill.undated || kill.at <= status_time + kLag);
}

class TroubleCounter {
 public:
  TroubleCounter(const WorkloadPair& pair, ContainerChange& container)
      : pair_(pair), container_(container) {}

  void count() {
    std::map<std::string, int> kills_by_pod;
    for (const Kill& kill : unknown_kills()) {
      if (follows_change(kill)) ++(kill.of_child ? container_.child_kills : kills_by_pod[kill.pod]);
    }
    for (const Pod* pod : pods_of(pair_.workloads.after)) {
      const ContainerTrouble& now = trouble_in(pod, container_.name);
      const ContainerTrouble& then = trouble_in(pair_.earlier_self(*pod), container_.name);
      int restarts = std::max(now.restarts - then.restarts, 0);
      if (is_new_kill(now, then)) {
        if (status_follows_change(*pod, *now.oom_killed_at)) {
          const bool both_new = now.earlier_oom_killed_at && now.restarts > then.restarts &&
                                now.earlier_oom_killed_at > then.oom_killed_at;
          int& kills = kills_by_pod[pod->meta.name];
          kills = std::max(kills, both_new ? 2 : 1);
        } else {
          restarts = 0;
        }
      }
      container_.restarts += restarts;
      container_.most_restarts_in_a_pod = std::max(container_.most_restarts_in_a_pod, restarts);
    }
    container_.oom_kills = container_.child_kills;
    for (const auto& [pod, kills] : kills_by_pod) container_.oom_kills += kills;
    container_.fills_limit = fills_limit();
  }

 private:
  // The mark has no time. It counts if it is new, or if the change may have brought it about.
  bool fills_limit() const {
    const auto& after = container_.resources.after;
    if (!after || !(after->limits.memory > 0)) return false;
    const Bytes full = *after->limits.memory - std::min(kMi, *after->limits.memory / 100);
    const auto reaches = [&](const Summary& summary) { return summary.marks.high_water >= full; };
    return reaches(pair_.summary(Side::kAfter, container_.name)) &&
           (pair_.rolled_out() || !reaches(pair_.summary(Side::kBefore, container_.name)));
  }

  // Those of the later history, less the ones that the before side had in any form.
  std::vector<Kill> unknown_kills() {
    const std::vector<Kill>& earlier = pair_.summary(Side::kBefore, container_.name).kills;
    std::vector<Kill> kills = pair_.summary(Side::kAfter, container_.name).kills;
    std::erase_if(kills, [&](const Kill& kill) { return kill.at <= pair_.at.before; });
    container_.earlier_oom_kills = static_cast<int>(earlier.size());
    for (const Pod* pod : pods_of(pair_.workloads.before)) {
      const auto at = trouble_in(pod, container_.name).oom_killed_at;
      const auto is_same = [&](const Kill& kill) { return reports(kill, pod->meta.name, *at); };
      if (!at || std::ranges::any_of(earlier, is_same)) continue;
      ++container_.earlier_oom_kills;
      if (const auto late = std::ranges::find_if(kills, is_same); late != kills.end()) {
        kills.erase(late);
      }
    }
    return kills;
  }

  // With no time to tell them apart, another restart is another kill.
  static bool is_new_kill(const ContainerTrouble& now, const ContainerTrouble& then) {
    return now.oom_killed_at && (now.oom_killed_at != then.oom_killed_at ||
                                 (now.oom_killed_at == 0 && now.restarts > then.restarts));
  }

  bool follows_change(const Kill& kill) const {
    if (pair_.is_new_pod(kill.pod) && pair_.newest().key.kind != "StatefulSet") return true;
    return kill.at >= pair_.since && !is_lifted(kill.limit);
  }

  // The before side did not see it, so it is new unless it struck an old pod ahead of the change.
  bool status_follows_change(const Pod& pod, Timestamp at) const {
    if (pair_.is_new_pod(pod.meta.name)) return true;
    if (at != 0 && at < pod.resized_at && container_.resources.differs()) return false;
    const Container* own = pod.spec->find(container_.name);
    const bool before_change = at > pair_.at.before && at < pair_.since;
    return !before_change && (own == nullptr || !is_lifted(own->resources.limits.memory));
  }

  // A pod that is waiting to be replaced can still die of the limit that the rollout raises.
  bool is_lifted(Amount limit) const {
    const auto& [before, after] = container_.resources;
    return limit && before && after && limit == before->limits.memory &&
           after->limits.memory.value_or(kMaxAmount) > limit;
  }

  const WorkloadPair& pair_;
  ContainerChange& container_;
};

}  // namespace

void count_troubles(const WorkloadPair& pair, ContainerChange& container) {
  TroubleCounter(pair, container).count();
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
