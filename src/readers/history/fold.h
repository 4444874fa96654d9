#pragma once

#include <map>
#include <vector>

#include "history/minutes.h"

namespace snug {

// Folds the pods of one workload's container into its Summary. It holds one value for each minute,
// however many pods there are. Their order decides only ties and the rounding of totals.
class Fold {
 public:
  // A pod that is there when the window starts was cut off, and has no start-up.
  explicit Fold(Window window) : window_(window) {}

  // Each pod once, or once for each of its days.
  void add(PodId id, const PodUsage& pod);
  // Its `days` is empty if no pod had a sample.
  Summary finish() const;

 private:
  Day& day_at(Timestamp at);
  void add_peaks(const PodUsage& pod);
  void add_day(PodId id, const PodUsage& pod, Minute midnight, const std::vector<Minute>& starts);
  void keep_busiest(Resource which, std::span<const float> values, Minute from, float p95,
                    const std::vector<Minute>& starts);
  void count_minutes(Resource which, Minute midnight, DayUsage& usage) const;
  Period period_at(Timestamp at) const;

  Window window_;
  std::map<Timestamp, Day> days_;  // Without their histograms.
  PerResource<Minutes> busiest_;
  // Of a counter: that day's p95 of the pod that `busiest_` is from, plus 1; 0 for start-up.
  PerResource<Minutes> rank_;
  PerResource<Minutes> total_;
  Minutes replicas_;
  Minutes cfs_periods_;
  Minutes cfs_throttled_;
};

// A peak from a time with no minutes of history goes to the next day that has some, or the last.
// Null if none has.
Day* home_of(Timestamp at, std::vector<Day>& days);

}  // namespace snug
