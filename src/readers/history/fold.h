#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "history/minutes.h"
#include "history/summary.h"

namespace snug {

// One container of one pod, with all its series merged. Every source of history makes these.
struct PodUsage {
  Minutes cpu;     // Mean millicores.
  Minutes memory;  // Highest bytes.
  Bytes memory_peak = 0;
  Timestamp memory_peak_at = 0;
  Minutes cfs_periods;  // A minute.
  Minutes cfs_throttled;
  std::vector<Minute> restarts;  // Its first minute is a start too, and need not be listed.
  MemoryMarks marks;

  // Takes a raw sample of the working set, which then stands until the minute `until`.
  void add_memory(Timestamp at, double bytes, Minute until);
  // Takes one that counts for the peak alone, and adds no minute of history.
  void raise_peak(Timestamp at, double bytes);
};

// Folds the pods of one workload's container into its Summary. It holds one value
// for each minute, however many pods there are.
class Fold {
 public:
  // Replicas are ranked in days that begin at `first_sample`, or at the window's start if that is
  // later. Those are then the Summary's days, so no day's CPU depends on the next.
  explicit Fold(Window window, Timestamp first_sample = 0)
      : window_(window), first_minute_(std::max(window.start, first_sample) / kMinute) {}

  void add(const PodUsage& pod);
  // Its `days` is empty if no pod had a sample.
  Summary finish() const;

 private:
  // The pods that began in one minute.
  struct Runs {
    Minute first_end;
    bool first_lacks_cpu;  // The one that ended first.
    Minute last_end;
  };

  void add_cpu(const PodUsage& pod, const std::vector<Minute>& starts);
  void add_memory(const PodUsage& pod, const std::vector<Minute>& starts);
  void add_marks(const PodUsage& pod);
  void note_spread(Resource which, float value);
  Day day_at(int index, Minute origin) const;
  Period period_at(Minute from, Minute to) const;
  void keep_earlier_peak(Summary& summary) const;
  void count_runs(Summary& summary) const;

  Window window_;
  Minute first_minute_;
  Summary summary_;
  Minutes cpu_;
  Minutes cpu_rank_;  // That day's p95 of the pod that `cpu_` is from, plus 1; 0 for start-up.
  Minutes memory_;
  Minutes cpu_total_;
  Minutes memory_total_;
  Minutes replicas_;
  Minutes cfs_periods_;
  Minutes cfs_throttled_;
  Bytes memory_peak_ = 0;
  Timestamp memory_peak_at_ = 0;
  Bytes unexplained_peak_ = 0;  // Of pods whose working set cannot be told from page cache.
  PerResource<bool> spread_seen_;
  std::map<Minute, Runs> runs_;
};

}  // namespace snug
