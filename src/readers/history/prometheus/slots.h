#pragma once

#include <span>

#include "history/minutes.h"
#include "history/prometheus/series.h"

namespace snug {

// False for stale markers and other NaNs, and for what no counter or size can be.
inline bool is_real(double value) { return value >= 0 && value < 1e18; }

// Tells a gap in a series from its ordinary spacing.
class Cadence {
 public:
  // Whether the time between two samples counts as observed.
  bool bridges(std::int64_t interval_ms) {
    const bool usual = interval_ms <= 10 * kMinute * 1000 ||
                       (interval_ms <= kHour * 1000 && interval_ms <= 3 * previous_ms_);
    previous_ms_ = interval_ms;
    return usual;
  }

 private:
  std::int64_t previous_ms_ = 0;
};

// Turns one counter series into its mean rate in each clock minute. The counter is taken to rise
// evenly between samples. Resets and gaps are left out, and samples that come again are ignored.
class CounterSlots {
 public:
  // `scale` turns the counter's rise per second into the unit of `out`. Minutes at which the
  // counter began from nothing go to `starts`, if given.
  CounterSlots(Minutes& out, double scale, std::vector<Minute>* starts = nullptr)
      : out_(&out), scale_(scale), starts_(starts) {}

  void add(std::span<const Sample> samples);
  void finish();

 private:
  std::span<const Sample> add_ordinary(std::span<const Sample> samples);
  void spread(std::int64_t from_ms, std::int64_t to_ms, double rise);
  void close_minute();

  Minutes* out_;
  double scale_;
  std::vector<Minute>* starts_;
  Cadence cadence_;
  Sample last_{-1, 0};
  bool has_interval_ = false;
  // The minute being filled.
  Minute minute_ = -1;
  double rise_ = 0;
  std::int64_t covered_ms_ = 0;
  // A run too short to cover half of any minute still gives its best stretch.
  bool wrote_ = false;
  Minute best_minute_ = 0;
  float best_rate_ = 0;
  std::int64_t best_covered_ms_ = 0;
};

// Turns one series of the working set into its highest sample in each clock minute.
class MemorySlots {
 public:
  MemorySlots(PodUsage& out, Window window) : out_(&out), window_(window) {}

  void add(std::span<const Sample> samples);
  void finish();

 private:
  void add_of_one_day(std::span<const Sample> samples);

  PodUsage* out_;
  Window window_;
  Cadence cadence_;
  Sample last_{-1, 0};
  static constexpr std::int64_t kNoSpacing = kDay * 1000;
  std::int64_t spacing_ms_ = kNoSpacing;
};

}  // namespace snug
