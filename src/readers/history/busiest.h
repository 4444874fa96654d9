#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "history/minutes.h"

namespace snug {

// Sees each pod's minutes as they are read, from any thread.
using OnPodUsage = std::function<void(const ContainerKey& key, const PodUsage& pod)>;

// The minutes of each container's busiest replica, for a replay. Unlike a Fold, it judges a minute
// by the hour before it, so nothing in it depends on a later sample.
class BusiestMinutes {
 public:
  // At about 250 kB each for two weeks.
  static constexpr std::size_t kMostContainers = 4000;

  // Safe from any thread. Past the limit it only notes that.
  void add(const ContainerKey& key, const PodUsage& pod);
  bool is_over_limit() const { return is_over_limit_; }
  // By its whole key, or else by namespace and names alone. Null if there is none.
  const PerResource<Minutes>* find(const ContainerKey& key) const;

 private:
  struct Track {
    PerResource<Minutes> busiest;
    Minutes rank;  // Of the pod that each minute of CPU is from.
  };

  std::mutex mutex_;
  std::map<ContainerKey, Track> tracks_;
  bool is_over_limit_ = false;
};

}  // namespace snug
