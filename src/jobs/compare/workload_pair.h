#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "compare/compare.h"
#include "history/summary.h"

// Each workload is measured on both sides of a change, and then judged.
namespace snug::rollout {

// With less data than this, a side has no figures.
constexpr Seconds kLeastHistory = 15 * kMinute;
constexpr std::size_t kMostEarlierDays = 7;

// Means over a span of time, of all a container's replicas together.
struct Load {
  Seconds observed = 0;
  PerResource<double> used;
  double replicas = 0;
  double cfs_periods = 0;  // A minute.
  double cfs_throttled = 0;
};

// A container's load on both sides of a change, over spans that are alike.
struct Loads {
  std::optional<Load> after;
  Seconds history_after = 0;  // Also when it is too little for `after`.
  // The hours of `after` on earlier days, the nearest first.
  std::vector<Load> earlier_days;
  std::optional<Load> latest;  // The span just before.

  // The mean of the earlier days, or else the latest span.
  std::optional<Load> usual() const;
};

struct Timeline {
  std::span<const Period> before;
  std::span<const Period> after;
  Timestamp before_until = 0;
  Window after_window;
  bool is_batch = false;  // Between its runs it uses nothing, so a gap is zero.
  bool is_gone = false;   // It runs no more, so all that follows is zero.
};

// Only periods that lie wholly on one side count.
Loads measure_loads(const Timeline& timeline);

// One workload on both sides of the change.
struct WorkloadPair {
  // One of the workloads may be null.
  WorkloadPair(Sides<const ClusterState*> read, Sides<const Workload*> matched,
               Sides<Timestamp> ends);

  const Workload& newest() const {
    return workloads.after != nullptr ? *workloads.after : *workloads.before;
  }
  // Of both sides, each once.
  std::vector<std::string> container_names() const;
  Sides<const WorkloadContainer*> container(const std::string& name) const;
  // Empty where there is none.
  const Summary& summary(Side side, const std::string& container) const;
  bool rolled_out() const;
  // The same pod as the before side saw it, or null.
  const Pod* earlier_self(const Pod& pod) const;
  // Of a new version, and not an old pod that was resized in place.
  bool is_new_pod(const std::string& name) const;

  Loads loads(const std::string& name) const;

  Sides<const ClusterState*> states;
  Sides<const Workload*> workloads;
  Sides<Timestamp> at;  // As in Rollout.
  Timestamp since = 0;  // When it changed: no earlier than `at.before`.

 private:
  Timestamp find_start() const;
  bool is_within_history(Timestamp time) const { return time > at.before && time <= at.after; }

  std::map<std::string, const Pod*> earlier_pods_;
  std::map<std::string, const Pod*> new_version_;
  mutable std::map<std::pair<Side, std::string>, SummaryPointer> loaded_;
};

// Fills in the OOM kills and restarts that the before side did not know.
void count_troubles(const WorkloadPair& pair, ContainerChange& container);

std::vector<Eviction> new_evictions(const WorkloadPair& pair);

// Adds the findings and the verdict to what was measured. `history` is the after side's.
void judge(Rollout& rollout, const History& history);

}  // namespace snug::rollout
