#include "history/fold.h"

#include <algorithm>

namespace snug {
namespace {

// A series that begins this close to the window's start was probably cut there, not started.
constexpr Minute kWindowEdgeMinutes = 10;

bool has_data(float value) { return value >= 0; }

int count_data(std::span<const float> values) {
  int count = 0;
  for (const float value : values) count += has_data(value) ? 1 : 0;
  return count;
}

struct Tally {
  int count = 0;
  double sum = 0;
  float peak = 0;
};

Tally tally(std::span<const float> values) {
  int count = 0;
  float sum = 0;
  float peak = 0;
#pragma omp simd reduction(+ : count, sum) reduction(max : peak)
  for (std::size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const float value = values[i];
    count += has_data(value) ? 1 : 0;
    sum += has_data(value) ? value : 0;
    peak = value > peak ? value : peak;
  }
  return {count, sum, peak};
}

// Adds `weigh(value)` for each minute of `part` that has data.
template <typename Weigh>
void accumulate(Minutes& total, const Minutes& part, Weigh weigh) {
  const auto values = part.within(part.begin(), part.end());
  const auto sums = total.open(part.begin(), part.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float before = sums[i];
    const float after = (has_data(before) ? before : 0) + weigh(values[i]);
    sums[i] = has_data(values[i]) ? after : before;
  }
}

void accumulate(Minutes& total, const Minutes& part) {
  accumulate(total, part, [](float value) { return value; });
}

// Of the minutes with data. Sifting out the many values below a sampled bound is much quicker than
// partitioning them all.
float p95_of(std::span<const float> minutes, int count) {
  constexpr std::size_t kStride = 24;
  const std::size_t from_top = count / 20;
  float kept[kMinutesPerDay + 1];
  std::size_t size = 0;
  for (std::size_t i = 0; i < minutes.size(); i += kStride) kept[size++] = minutes[i];
  std::nth_element(kept, kept + size / 7, kept + size, std::greater<>());
  for (const float bound : {kept[size / 7], 0.0F}) {
    size = 0;
    for (const float value : minutes) {
      kept[size] = value;
      size += value >= bound ? 1 : 0;
    }
    if (size > from_top) break;
  }
  std::nth_element(kept, kept + from_top, kept + size, std::greater<>());
  return kept[from_top];
}

// A task that crosses midnight is cut in two, and each part may be too short to lift its day's p95.
// So from midnight on, for as long as the pod stays well above that p95, its minutes rank as
// themselves. `step` is 1 from a day's first minute, and -1 from its last.
void rank_burst_at_midnight(std::span<const float> values, float p95, int step, float* ranks) {
  constexpr int kLongestDip = 3;
  int dip = 0;
  for (auto i = step > 0 ? 0 : std::ssize(values) - 1;
       i >= 0 && i < std::ssize(values) && dip <= kLongestDip; i += step) {
    dip = values[i] > p95 * 1.25F ? 0 : dip + 1;
    if (dip == 0) ranks[i] = values[i] + 1;
  }
}

}  // namespace

Day* home_of(Timestamp at, std::vector<Day>& days) {
  Day* home = nullptr;
  for (Day& day : days) {
    if (day.usage.memory.minutes() == 0) continue;
    home = &day;
    if (day.start > at) break;
  }
  return home;
}

Day& Fold::day_at(Timestamp at) {
  Day& day = days_[midnight_before(at)];
  day.start = midnight_before(at);
  return day;
}

void Fold::add(PodId id, const PodUsage& pod) {
  add_peaks(pod);
  const auto [first, end] = pod.with_data();
  if (first == end) {
    if (pod.peaks.memory.empty() && pod.marks != MemoryMarks{}) {
      day_at(window_.end).marks.raise(pod.marks);
    }
    return;
  }
  std::vector<Minute> starts = pod.restarts;
  const Minute began = std::min(first, pod.began.value_or(first));
  if (began >= window_.start / kMinute + kWindowEdgeMinutes) starts.push_back(began);

  for (const Resource which : kResources) {
    const Minutes& own = pod.minutes[which];
    accumulate(total_[which], own);
    // Opened once, so that they do not grow day by day.
    const auto highest = busiest_[which].open(own.begin(), own.end());
    if (resource_row(which).is_counter) {
      rank_[which].open(own.begin(), own.end());
      continue;
    }
    const auto values = own.within(own.begin(), own.end());
    for (std::size_t i = 0; i < values.size(); ++i) {
      highest[i] = values[i] > highest[i] ? values[i] : highest[i];
    }
  }
  accumulate(replicas_, pod.minutes.memory, [](float) { return 1.0F; });
  accumulate(cfs_periods_, pod.cfs_periods);
  accumulate(cfs_throttled_, pod.cfs_throttled);
  for (Minute day = first - first % kMinutesPerDay; day < end; day += kMinutesPerDay) {
    add_day(id, pod, day, starts);
  }
}

void Fold::add_peaks(const PodUsage& pod) {
  for (const Resource which : kResources) {
    for (const DayPeak& peak : pod.peaks[which]) {
      day_at(peak.day).usage[which].raise_peak(peak.amount, peak.at);
    }
  }
  for (const DayPeak& peak : pod.peaks.memory) {
    Day& day = day_at(peak.day);
    day.marks.raise(pod.marks);
    if (!pod.marks.unreclaimable)
      day.unexplained_peak = std::max(day.unexplained_peak, peak.amount);
  }
}

void Fold::add_day(PodId id, const PodUsage& pod, Minute midnight,
                   const std::vector<Minute>& starts) {
  const auto [first, end] = pod.with_data(midnight, midnight + kMinutesPerDay);
  if (first == end) return;
  Day& day = day_at(midnight * kMinute);
  day.marks.raise(pod.marks);
  PodDay seen{id, static_cast<std::uint16_t>(first - midnight),
              static_cast<std::uint16_t>(end - midnight)};
  for (const Resource which : kResources) {
    const Minutes& own = pod.minutes[which];
    const auto values = own.within(first, end);
    const int count = count_data(values);
    if (count == 0) continue;
    seen.minutes[which] = static_cast<std::uint16_t>(count);
    if (resource_row(which).is_counter) {
      seen.level[which] = p95_of(values, count);
      keep_busiest(which, values, std::max(first, own.begin()), seen.level[which], starts);
    }
    for (const DayPeak& peak : pod.peaks[which]) {
      if (peak.day == day.start) seen.level[which] = static_cast<float>(peak.amount);
    }
    float& startup_peak = day.usage[which].startup_peak;
    for (const Minute start : starts) {
      const Minute settled = std::min(start + kStartupMinutes, end);
      for (Minute at = std::max(start, first); at < settled; ++at) {
        startup_peak = std::max(startup_peak, own.at(at));
      }
    }
  }
  day.pods.push_back(seen);
}

void Fold::keep_busiest(Resource which, std::span<const float> values, Minute from, float p95,
                        const std::vector<Minute>& starts) {
  const Minute to = from + std::ssize(values);
  float ranks[kMinutesPerDay];
  std::fill_n(ranks, values.size(), p95 + 1);
  if (from % kMinutesPerDay == 0) rank_burst_at_midnight(values, p95, 1, ranks);
  if (to % kMinutesPerDay == 0) rank_burst_at_midnight(values, p95, -1, ranks);
  for (const Minute start : starts) {
    for (Minute at = std::max(start, from); at < std::min(start + kStartupMinutes, to); ++at) {
      ranks[at - from] = 0;
    }
  }
  const auto busiest = busiest_[which].open(from, to);
  const auto busiest_rank = rank_[which].open(from, to);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    const float rank = ranks[i];
    const float held = busiest[i];
    const float held_rank = busiest_rank[i];
    // Between equals the first pod stays: the higher of each minute would join their bursts.
    const bool both_starting = rank == 0 && held_rank == 0;
    const bool takes = both_starting ? value > held : has_data(value) && rank > held_rank;
    busiest[i] = takes ? value : held;
    busiest_rank[i] = takes ? rank : held_rank;
  }
}

void Fold::count_minutes(Resource which, Minute midnight, DayUsage& usage) const {
  const auto [from, to] = busiest_[which].with_data(midnight, midnight + kMinutesPerDay);
  const auto values = busiest_[which].within(from, to);
  const auto ranks = rank_[which].within(from, to);
  const auto first = static_cast<int>(from - midnight);
  if (std::ranges::count(ranks, 0.0F) == 0) {
    usage.levels = Histogram::of(values, first);
    return;
  }
  float settled[kMinutesPerDay];
  float starting[kMinutesPerDay];
  for (std::size_t i = 0; i < values.size(); ++i) {
    starting[i] = ranks[i] == 0 ? values[i] : Minutes::kNoData;
    settled[i] = ranks[i] == 0 ? Minutes::kNoData : values[i];
  }
  usage.levels = Histogram::of({settled, values.size()}, first);
  usage.startup = Histogram::of({starting, values.size()}, first);
}

Period Fold::period_at(Timestamp at) const {
  Period period = Period::around(at, window_.end);
  const auto tally_of = [&](const Minutes& minutes) {
    return tally(minutes.within(period.start_minute, period.start_minute + period.minutes));
  };
  const auto mean = [](const Tally& all, int count) {
    return static_cast<float>(all.sum / std::max(count, 1));
  };
  PerResource<Tally> seen;
  for (const Resource which : kResources) {
    seen[which] = tally_of(busiest_[which]);
    period.minutes_of[which] = static_cast<std::uint8_t>(seen[which].count);
    period.observed_minutes = std::max(period.observed_minutes, period.minutes_of[which]);
  }
  if (period.observed_minutes == 0) return period;
  period.cpu_mean = mean(seen.cpu, seen.cpu.count);
  period.cpu_peak = seen.cpu.peak;
  period.memory_peak = seen.memory.peak;
  period.cpu_total = mean(tally_of(total_.cpu), seen.cpu.count);
  period.memory_total = mean(tally_of(total_.memory), seen.memory.count);
  period.replicas = mean(tally_of(replicas_), seen.memory.count);
  period.cfs_periods = mean(tally_of(cfs_periods_), 1);
  period.cfs_throttled = mean(tally_of(cfs_throttled_), 1);
  return period;
}

Summary Fold::finish() const {
  Summary summary{.read_until = window_.end};
  summary.days.reserve(days_.size());
  for (const auto& [start, held] : days_) {
    if (held.pods.empty()) continue;
    Day& day = summary.days.emplace_back(held);
    std::ranges::sort(day.pods, {}, &PodDay::id);
    for (const Resource which : kResources) count_minutes(which, start / kMinute, day.usage[which]);
  }
  MemoryMarks homeless;
  for (const auto& [start, day] : days_) {
    const auto has_memory = [](const PodDay& pod) { return pod.minutes.memory > 0; };
    if (!day.pods.empty() &&
        (day.usage.memory.peak == 0 || std::ranges::any_of(day.pods, has_memory))) {
      continue;
    }
    Day* home = home_of(start, summary.days);
    home != nullptr ? home->raise(day) : homeless.raise(day.marks);
  }
  summary.settle();
  summary.marks.raise(homeless);

  for (Timestamp at = summary.origin; at < summary.end;) {
    const Period period = period_at(at);
    if (period.observed_minutes > 0) summary.periods.push_back(period);
    at = period.end();
  }
  summary.periods.shrink_to_fit();
  return summary;
}

}  // namespace snug
