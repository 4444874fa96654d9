#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "cluster/scope.h"
#include "cluster/watch/witnessed.h"
#include "kube/inventory.h"

namespace snug {

// Notes kills and evictions as objects change. Safe from any thread.
class Witness {
 public:
  // Of each. Beyond that, the oldest are forgotten.
  static constexpr std::size_t kMost = 20'000;

  // `before` is the last known state of a pod of that name, or null.
  void see(const Pod* before, const Pod& pod);
  void see(const Eviction& eviction);

  // `lost` gets the number that were forgotten before they were taken.
  Witnessed take(std::size_t& lost);
  // Adds the last day's evictions that no Event or pod in the inventory shows any more.
  void add_recent_evictions(const Scope& scope, Inventory& inventory);

 private:
  struct SeenEviction {
    Eviction eviction;
    Timestamp seen_at = 0;
  };
  using EvictionTimes = std::multimap<std::string, Timestamp>;  // By namespace and pod.

  void add(WitnessedKill kill, Timestamp reported_at);
  void forget_oldest_eviction();

  std::mutex mutex_;
  std::deque<WitnessedKill> new_kills_;
  std::deque<Eviction> new_evictions_;
  std::size_t lost_ = 0;

  // What was noted lately, since a status can lose a run and show it again.
  std::set<std::size_t> kill_hashes_;
  std::deque<std::size_t> kill_order_;
  std::deque<SeenEviction> evictions_;
  EvictionTimes eviction_times_;
};

}  // namespace snug
