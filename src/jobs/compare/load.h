#pragma once

#include <optional>
#include <span>
#include <vector>

#include "history/summary.h"

namespace snug::rollout {

// With less data than this, a side has no figures.
constexpr Seconds kLeastHistory = 15 * kMinute;
constexpr std::size_t kMostEarlierDays = 7;

// Means over a stretch of time, of all a container's replicas together.
struct Load {
  Seconds observed = 0;
  PerResource<double> used;
  double replicas = 0;
  double cfs_periods = 0;  // A minute.
  double cfs_throttled = 0;
};

// A container's load on both sides of a change, over stretches that are alike.
struct Loads {
  std::optional<Load> after;
  Seconds history_after = 0;  // Also when it is too little for `after`.
  // The hours of `after` on earlier days, the nearest first.
  std::vector<Load> earlier_days;
  std::optional<Load> latest;  // The stretch just before.

  // The mean of the earlier days, or else the latest stretch.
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

}  // namespace snug::rollout
