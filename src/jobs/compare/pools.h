#pragma once

#include <map>
#include <string>
#include <vector>

#include "compare/pair.h"

namespace snug::rollout {

// Adds workloads up into their node pools. History does not say where a pod ran, so a workload's
// usage is shared out as its pods are on that side.
class PoolTotals {
 public:
  explicit PoolTotals(Sides<const ClusterState*> states) : states_(states) {}

  // `loads` are those of its containers.
  void add(const Pair& pair, const std::vector<Loads>& loads);
  // Empty unless both sides have nodes.
  std::vector<PoolChange> finish(bool with_unused_pools);

 private:
  using Usage = PerResource<double>;
  using Shares = std::map<std::string, double>;

  struct Sums {
    PoolChange pool;
    bool is_used = false;
    Sides<Usage> used;
    Usage latest;
    std::array<Usage, kMostEarlierDays> days;
    std::size_t days_known = 0;
    Usage unknown;  // Of `used.before`: what has a figure on one side only.
    bool has_figures = false;
    bool lacks_figures = false;
  };

  Shares place_pods(const Workload* workload, Side side);
  void add_loads(const Loads& loads, const Sides<Shares>& shares, bool is_batch);
  void count_nodes(Side side);
  static PoolChange complete(Sums sums);

  Sides<const ClusterState*> states_;
  std::map<std::string, Sums> pools_;
};

}  // namespace snug::rollout
