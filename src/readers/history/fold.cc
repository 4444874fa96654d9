#include "history/fold.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace snug {
namespace {

constexpr Minute kStartupMinutes = 5;
// A series that begins this close to the window's start was probably cut there, not started.
constexpr Minute kWindowEdgeMinutes = 10;
// Recent periods are short, so that a rollout can be judged soon after it.
constexpr Minute kRecentMinutes = 180;
constexpr Minute kRecentPeriodMinutes = 5;
constexpr Minute kNever = std::numeric_limits<Minute>::max();

bool has_data(float value) { return value >= 0; }

Minute first_with_data(const Minutes& minutes) {
  const auto values = minutes.within(minutes.begin(), minutes.end());
  const auto first = std::ranges::find_if(values, has_data);
  return first == values.end() ? kNever : minutes.begin() + (first - values.begin());
}

std::array<float, kMinutesPerDay> day_of(const Minutes& minutes, Minute from) {
  std::array<float, kMinutesPerDay> day;
  day.fill(Minutes::kNoData);
  if (const auto held = minutes.within(from, from + kMinutesPerDay); !held.empty()) {
    std::ranges::copy(held, day.begin() + std::max<Minute>(minutes.begin() - from, 0));
  }
  return day;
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

}  // namespace

void PodUsage::add_memory(Timestamp at, double bytes, Minute until) {
  bytes = std::min(bytes, static_cast<double>(kMaxAmount));
  const float value = float_at_least(bytes);
  const Minute minute = at / kMinute;
  memory.raise(minute, value);
  if (until > minute + 1) memory.raise(minute + 1, until, value);
  if (bytes >= static_cast<double>(memory_peak) - 1) raise_peak(at, bytes);
}

void PodUsage::raise_peak(Timestamp at, double bytes) {
  const auto whole = static_cast<Bytes>(std::ceil(std::min<double>(bytes, kMaxAmount)));
  // The later of two equal peaks is the one worth naming.
  std::tie(memory_peak, memory_peak_at) =
      std::max(std::pair(memory_peak, memory_peak_at), std::pair(whole, at));
}

void Fold::add(const PodUsage& pod) {
  if (std::tie(pod.memory_peak, pod.memory_peak_at) > std::tie(memory_peak_, memory_peak_at_)) {
    memory_peak_ = pod.memory_peak;
    memory_peak_at_ = pod.memory_peak_at;
  }
  add_marks(pod);
  const Minute first_cpu = first_with_data(pod.cpu);
  const Minute first = std::min(first_cpu, first_with_data(pod.memory));
  if (first == kNever) return;
  ++summary_.pods;
  const Minute end = std::max(pod.cpu.end(), pod.memory.end());
  const bool lacks_cpu = first_cpu == kNever;
  Runs& runs = runs_.try_emplace(first, Runs{end, lacks_cpu, end}).first->second;
  if (std::tie(end, lacks_cpu) < std::tie(runs.first_end, runs.first_lacks_cpu)) {
    runs.first_end = end;
    runs.first_lacks_cpu = lacks_cpu;
  }
  runs.last_end = std::max(runs.last_end, end);

  std::vector<Minute> starts = pod.restarts;
  if (first >= window_.start / kMinute + kWindowEdgeMinutes) starts.push_back(first);
  add_cpu(pod, starts);
  add_memory(pod, starts);
  accumulate(cfs_periods_, pod.cfs_periods);
  accumulate(cfs_throttled_, pod.cfs_throttled);
}

void Fold::add_cpu(const PodUsage& pod, const std::vector<Minute>& starts) {
  const Minute begin = pod.cpu.begin();
  const Minute end = pod.cpu.end();
  std::vector<float> ranks(end - begin);
  double p95_sum = 0;
  int observed = 0;
  for (Minute from = begin, to = 0; from < end; from = to) {
    const Minute into_day =
        (from + kMinutesPerDay - first_minute_ % kMinutesPerDay) % kMinutesPerDay;
    to = std::min(end, from - into_day + kMinutesPerDay);
    const auto day = pod.cpu.within(from, to);
    const auto count = static_cast<int>(std::ranges::count_if(day, has_data));
    if (count == 0) continue;
    const float p95 = p95_of(day, count);
    std::fill(ranks.begin() + (from - begin), ranks.begin() + (to - begin), p95 + 1);
    p95_sum += static_cast<double>(p95) * count;
    observed += count;
  }
  if (observed >= kHour / kMinute) note_spread(Resource::kCpu, p95_sum / observed);

  for (const Minute start : starts) {
    for (Minute at = std::max(start, begin); at < std::min(start + kStartupMinutes, end); ++at) {
      ranks[at - begin] = 0;
      summary_.startup_peak.cpu = std::max(summary_.startup_peak.cpu, pod.cpu.at(at));
    }
  }

  const auto values = pod.cpu.within(begin, end);
  const auto busiest = cpu_.open(begin, end);
  const auto busiest_rank = cpu_rank_.open(begin, end);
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
  accumulate(cpu_total_, pod.cpu);
}

void Fold::add_memory(const PodUsage& pod, const std::vector<Minute>& starts) {
  const auto values = pod.memory.within(pod.memory.begin(), pod.memory.end());
  const auto highest = memory_.open(pod.memory.begin(), pod.memory.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    highest[i] = values[i] > highest[i] ? values[i] : highest[i];
  }
  accumulate(memory_total_, pod.memory);
  accumulate(replicas_, pod.memory, [](float) { return 1.0F; });

  if (values.size() >= kHour / kMinute) note_spread(Resource::kMemory, pod.memory_peak);
  for (const Minute start : starts) {
    const float peak = tally(pod.memory.within(start, start + kStartupMinutes)).peak;
    summary_.startup_peak.memory = std::max(summary_.startup_peak.memory, peak);
  }
}

void Fold::add_marks(const PodUsage& pod) {
  MemoryMarks& all = summary_.marks;
  all.high_water = std::max(all.high_water, pod.marks.high_water);
  all.unreclaimable = std::max(all.unreclaimable, pod.marks.unreclaimable);
  all.with_pod_memory = std::max(all.with_pod_memory, pod.marks.with_pod_memory);
  all.read_failed = all.read_failed || pod.marks.read_failed;
  if (!pod.marks.unreclaimable) unexplained_peak_ = std::max(unexplained_peak_, pod.memory_peak);
  if (all.unreclaimable) all.unreclaimable = std::max(*all.unreclaimable, unexplained_peak_);
}

void Fold::note_spread(Resource which, float value) {
  float& quietest = summary_.quietest[which];
  float& busiest = summary_.busiest[which];
  quietest = spread_seen_[which] ? std::min(quietest, value) : value;
  busiest = std::max(busiest, value);
  spread_seen_[which] = true;
}

Day Fold::day_at(int index, Minute origin) const {
  const Minute from = origin + Minute{index} * kMinutesPerDay;
  std::array<float, kMinutesPerDay> settled = day_of(cpu_, from);
  std::array<float, kMinutesPerDay> starting = day_of(cpu_rank_, from);
  const std::array<float, kMinutesPerDay> memory = day_of(memory_, from);
  int starting_count = 0;
  for (int i = 0; i < kMinutesPerDay; ++i) {
    const bool is_starting = starting[i] == 0;
    starting_count += is_starting ? 1 : 0;
    starting[i] = is_starting ? settled[i] : Minutes::kNoData;
    settled[i] = is_starting ? Minutes::kNoData : settled[i];
  }
  Day day{.index = index,
          .cpu = Histogram::of(settled),
          .startup_cpu = starting_count > 0 ? Histogram::of(starting) : Histogram{},
          .memory = Histogram::of(memory)};
  day.memory_peak_at =
      (from + (std::ranges::find(memory, day.memory.max) - memory.begin())) * kMinute;
  day.memory_peak = std::min(static_cast<Bytes>(std::ceil(day.memory.max)), memory_peak_);
  const Minute exact_minute = memory_peak_at_ / kMinute;
  if (exact_minute >= from && exact_minute < from + kMinutesPerDay) {
    day.memory_peak_at = memory_peak_at_;
  }
  return day;
}

Period Fold::period_at(Minute from, Minute to) const {
  const Tally cpu = tally(cpu_.within(from, to));
  const Tally memory = tally(memory_.within(from, to));
  const auto mean = [&](const Minutes& minutes, int count) {
    return static_cast<float>(tally(minutes.within(from, to)).sum / std::max(count, 1));
  };
  return {.start_minute = static_cast<std::uint32_t>(from),
          .minutes = static_cast<std::uint16_t>(to - from),
          .observed_minutes = static_cast<std::uint16_t>(std::max(cpu.count, memory.count)),
          .cpu_mean = static_cast<float>(cpu.sum / std::max(cpu.count, 1)),
          .cpu_peak = cpu.peak,
          .memory_peak = memory.peak,
          .cpu_total = mean(cpu_total_, cpu.count),
          .memory_total = mean(memory_total_, memory.count),
          .replicas = mean(replicas_, memory.count),
          .cfs_periods = mean(cfs_periods_, 1),
          .cfs_throttled = mean(cfs_throttled_, 1)};
}

// A peak from a time with no minutes of history goes to the first day that has some.
void Fold::keep_earlier_peak(Summary& summary) const {
  const auto first =
      std::ranges::find_if(summary.days, [](auto& day) { return day.memory.count > 0; });
  const auto holds_it = [&](const Day& day) { return day.memory_peak == memory_peak_; };
  if (first == summary.days.end() || std::ranges::any_of(summary.days, holds_it)) return;
  first->memory_peak = memory_peak_;
  first->memory_peak_at = memory_peak_at_;
}

// The pods of a parallel Job overlap, and are one run.
void Fold::count_runs(Summary& summary) const {
  Minute next_from = 0;
  for (const auto& [begin, runs] : runs_) {
    if (begin < next_from) continue;
    next_from = runs.first_end - 1;
    const auto index = (begin - summary.origin / kMinute) / kMinutesPerDay;
    Day& day = *std::ranges::find(summary.days, index, &Day::index);
    ++day.runs;
    day.short_runs += runs.first_lacks_cpu ? 1 : 0;
  }
}

Summary Fold::finish() const {
  Summary summary = summary_;
  if (runs_.empty()) return summary;
  const Minute origin = runs_.begin()->first;
  Minute end = origin;
  for (const auto& entry : runs_) end = std::max(end, entry.second.last_end);
  summary.origin = origin * kMinute;
  for (int index = 0; origin + Minute{index} * kMinutesPerDay < end; ++index) {
    Day day = day_at(index, origin);
    if (day.has_data()) summary.days.push_back(std::move(day));
  }
  keep_earlier_peak(summary);
  count_runs(summary);
  summary.last_pods_since = end * kMinute;
  for (const auto& [begin, runs] : runs_) {
    if (runs.last_end < end - kWindowEdgeMinutes) continue;
    summary.last_pods_since = std::min(summary.last_pods_since, begin * kMinute);
  }

  constexpr Minute kHourMinutes = kHour / kMinute;
  const Minute recent = (window_.end / kMinute - kRecentMinutes) / kHourMinutes * kHourMinutes;
  for (Minute from = origin / kHourMinutes * kHourMinutes; from < end;) {
    const Minute to = from + (from < recent ? kHourMinutes : kRecentPeriodMinutes);
    const Period period = period_at(from, to);
    if (period.observed_minutes > 0) summary.periods.push_back(period);
    from = to;
  }
  summary.days.shrink_to_fit();
  summary.periods.shrink_to_fit();
  return summary;
}

}  // namespace snug
