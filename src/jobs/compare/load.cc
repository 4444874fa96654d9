#include <algorithm>

#include "compare/workload_pair.h"

namespace snug::rollout {
namespace {

using Periods = std::span<const Period>;

Seconds length_of(Window window) { return window.end - window.start; }

void add_scaled(Load& sum, const Load& part, double weight) {
  for (const Resource which : kResources) sum.used[which] += part.used[which] * weight;
  sum.replicas += part.replicas * weight;
  sum.cfs_periods += part.cfs_periods * weight;
  sum.cfs_throttled += part.cfs_throttled * weight;
}

// A period that the window cuts counts by the share that lies within.
Load mean_over(Periods periods, Window window, bool gaps_are_zero) {
  Load sum;
  double observed = 0;
  for (auto period = std::ranges::upper_bound(periods, window.start, {}, &Period::end);
       period != periods.end() && period->start() < window.end; ++period) {
    const Seconds shared =
        std::min(period->end(), window.end) - std::max(period->start(), window.start);
    const double minutes = period->observed_minutes;
    const double weight = static_cast<double>(shared) * minutes / period->minutes;
    add_scaled(sum,
               {.used = {period->cpu_total, period->memory_total},
                .replicas = period->replicas,
                .cfs_periods = period->cfs_periods / minutes,
                .cfs_throttled = period->cfs_throttled / minutes},
               weight);
    observed += weight;
  }
  Load mean{.observed = static_cast<Seconds>(observed)};
  if (observed > 0) add_scaled(mean, sum, 1 / (gaps_are_zero ? length_of(window) : observed));
  return mean;
}

// Up to the latest day of it, so that no hour of the day weighs twice.
Window window_after(const Timeline& timeline, Periods periods) {
  Window window = timeline.after_window;
  if (!timeline.is_batch && !timeline.is_gone && !periods.empty()) {
    window = {periods.front().start(), periods.back().end()};
  }
  Seconds length = std::clamp<Seconds>(length_of(window), 0, kDay);
  // Earlier days are kept by the hour, and part of an hour says nothing about a schedule.
  if (timeline.is_batch) length = length / kHour * kHour;
  return {window.end - length, window.end};
}

std::vector<Load> same_hours(const Timeline& timeline, Periods periods, Window hours) {
  std::vector<Load> days;
  const Seconds first_shift = (hours.end - timeline.before_until + kDay - 1) / kDay * kDay;
  for (Seconds shift = std::max(first_shift, kDay);
       days.size() < kMostEarlierDays && hours.end - shift > periods.front().start();
       shift += kDay) {
    const Window window{hours.start - shift, hours.end - shift};
    const Load load = mean_over(periods, window, timeline.is_batch);
    const bool is_covered = timeline.is_batch ? window.start >= periods.front().start()
                                              : load.observed >= length_of(window) * 3 / 4;
    if (is_covered) days.push_back(load);
  }
  return days;
}

}  // namespace

std::optional<Load> Loads::usual() const {
  if (earlier_days.empty()) return latest;
  Load mean;
  for (const Load& day : earlier_days) add_scaled(mean, day, 1.0 / std::ssize(earlier_days));
  return mean;
}

Loads measure_loads(const Timeline& timeline) {
  const Periods before(
      timeline.before.begin(),
      std::ranges::upper_bound(timeline.before, timeline.before_until, {}, &Period::end));
  const Periods after(
      std::ranges::lower_bound(timeline.after, timeline.after_window.start, {}, &Period::start),
      timeline.after.end());

  Loads loads;
  const Window hours = window_after(timeline, after);
  const Load mean = timeline.is_gone ? Load{} : mean_over(after, hours, timeline.is_batch);
  loads.history_after = timeline.is_batch || timeline.is_gone ? length_of(hours) : mean.observed;
  if (loads.history_after >= kLeastHistory) loads.after = mean;
  if (before.empty()) return loads;

  if (loads.after) loads.earlier_days = same_hours(timeline, before, hours);
  const Timestamp end = timeline.is_batch ? timeline.before_until : before.back().end();
  const Timestamp start = std::max(end - std::max(length_of(hours), kHour), before.front().start());
  const Load latest = mean_over(before, {start, end}, timeline.is_batch);
  if (timeline.is_batch || latest.observed >= kLeastHistory) loads.latest = latest;
  return loads;
}

}  // namespace snug::rollout
