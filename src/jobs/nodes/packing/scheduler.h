#pragma once

#include <random>
#include <vector>

#include "nodes/packing/tally.h"

namespace snug {

// Why a pod stays Pending.
struct Unschedulable {
  Binding cause;
  std::string_view rule;  // The one that closes most nodes to it.
  bool more_nodes_help = false;
  bool other_pods_help = false;
};

// Chooses nodes as kube-scheduler's default profile does: it filters, scores by LeastAllocated,
// BalancedAllocation, topology spread and preferred anti-affinity, and breaks ties at random.
// Replicas are alike, so a node is scored again only when a pod lands on it.
class SimulatedScheduler {
 public:
  // Without `owners`, no pod is spread by default.
  SimulatedScheduler(SimulatedPool& pool, bool owners, unsigned seed);

  // Returns how many of the pods found a node.
  int place(int group, int pods);
  // Of the last pod that did not.
  Unschedulable refusal() const;

 private:
  struct Choice {
    int score;
    int range = -1;
  };

  void start(int group);
  void filter(int begin, int end);
  void score(int begin, int end);
  void refresh(int part);
  bool zone_admits(int zone) const;
  int weigh_zones();
  int choose();
  void record(int node, int range);

  SimulatedPool& pool_;
  const Layout& layout_;
  bool owners_;
  std::minstd_rand random_;
  int next_part_ = 0;
  unsigned pods_in_part_ = 0;

  // Of the group that is being placed.
  int group_ = 0;
  std::vector<Tally> spare_tallies_;
  std::span<Tally> tallies_;
  int most_crowded_ = 0;

  float node_weight_ = 0;
  const std::int16_t* ties_ = nullptr;

  std::vector<std::int16_t> noise_;
  std::vector<std::int32_t> fits_;      // By node, as are the next two.
  std::vector<std::int16_t> scores_;    // All but the spreading and what depends on the zone.
  std::vector<std::int16_t> crowds_;    // Pods there that it would rather be spread from.
  std::vector<int> fitting_;            // By range.
  std::vector<std::uint8_t> is_fresh_;  // By part.
  std::vector<int> zone_scores_;
  std::vector<float> zone_crowds_;
};

}  // namespace snug
