#pragma once

#include <vector>

#include "nodes/packing/simulated_pool.h"

namespace snug {

// One rule's count of pods on each node, or in each zone's domain, while one group is placed.
class Tally {
 public:
  void start(const SimulatedPool& pool, int group, const PlacementRule& rule);
  // After a pod of the group is placed. Returns whether `fewest` or `most` changed.
  bool add(int node);

  const PlacementRule& rule() const { return *rule_; }
  const int* counts() const { return counts_.data(); }
  bool has_pods() const { return has_pods_; }
  // The counts at which a required rule lets another pod in.
  int fewest() const { return fewest_; }
  int most() const { return most_; }
  bool admits(int place) const { return counts_[place] >= fewest_ && counts_[place] <= most_; }

 private:
  void count_by_node();
  void count_by_zone();
  void add_to_domain(int zone, int pods);
  void find_limits();
  int least_count();

  const SimulatedPool* pool_ = nullptr;
  const PlacementRule* rule_ = nullptr;
  ZoneMask counted_ = 0;
  std::vector<int> counts_;
  bool has_pods_ = false;
  int fewest_ = 0;
  int most_ = 0;
  int least_ = 0;
  int places_at_least_ = 0;
};

}  // namespace snug
