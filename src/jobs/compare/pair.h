#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "compare/load.h"
#include "compare/rollout.h"

namespace snug::rollout {

// One workload on both sides of the change.
class Pair {
 public:
  // One of the workloads may be null. `at` is as in Rollout.
  Pair(Sides<const ClusterState*> states, Sides<const Workload*> workloads, Sides<Timestamp> at);

  const Sides<const Workload*>& workloads() const { return workloads_; }
  const Workload& newest() const {
    return workloads_.after != nullptr ? *workloads_.after : *workloads_.before;
  }
  // Of both sides, each once.
  std::vector<std::string> container_names() const;
  Sides<const WorkloadContainer*> container(const std::string& name) const;
  // Empty where there is none.
  const Summary& summary_before(const std::string& container) const;
  const Summary& summary_after(const std::string& container) const;

  Timestamp before_until() const { return at_.before; }
  // When it changed: no earlier than `before_until`.
  Timestamp since() const { return since_; }
  bool rolled_out() const;
  // The same pod as the before side saw it, or null.
  const Pod* earlier_self(const Pod& pod) const;
  // Of a new version, and not an old pod that was resized in place.
  bool is_new_pod(const std::string& name) const;

  Loads loads(const std::string& name) const;

 private:
  void find_new_version();
  Timestamp find_start() const;
  bool is_within_history(Timestamp time) const { return time > at_.before && time <= at_.after; }

  Sides<const ClusterState*> states_;
  Sides<const Workload*> workloads_;
  Sides<Timestamp> at_;
  std::map<std::string, const Pod*> earlier_pods_;
  std::map<std::string, const Pod*> new_version_;
  Timestamp since_ = 0;
};

}  // namespace snug::rollout
