#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"

// Flagger's primary serves for its target, so an edit of the target reaches the primary's pods.
namespace snug {

// The history that sizes the container: its own, or its primary's. Null if there is none.
SummaryPointer history_of(const History& history, const Workload& workload,
                          const std::string& container);
SummaryPointer history_of(const ClusterState& state, const ContainerKey& key);

// What that history leaves out.
std::vector<Hold> served_history_holds(const ClusterState& state, const Workload& workload,
                                       const std::string& container);

// The workloads in scope, and the primaries that serve for them. Files never define a primary, so
// a copy of its target stands in for it. Both lists are sorted.
class WorkloadsToRead {
 public:
  explicit WorkloadsToRead(const ClusterState& state);
  WorkloadsToRead(const WorkloadsToRead&) = delete;
  WorkloadsToRead& operator=(const WorkloadsToRead&) = delete;

  std::span<const Workload* const> wanted() const { return wanted_; }
  std::span<const Workload> all() const { return all_; }

 private:
  std::vector<Workload> with_stand_ins_;
  std::span<const Workload> all_;
  std::vector<const Workload*> wanted_;
};

}  // namespace snug
