#include "history/summary.h"
#include <algorithm>

#include <isa-l/crc64.h>

#include <iterator>
#include <stdexcept>
#include <tuple>

namespace snug {
namespace {

// Recent periods are short, so that a rollout can be judged soon after it.
constexpr Seconds kRecent = 3 * kHour;
constexpr Seconds kRecentPeriod = 5 * kMinute;
// A pod that ended this close to the last one was still running.
constexpr Seconds kEndsTogether = 10 * kMinute;

// One pod over all its days.
struct PodLife {
  Timestamp first = 0;
  Timestamp end = 0;
  PerResource<int> minutes;
  PerResource<double> level;  // A counter's is summed over the minutes.

  void add(Timestamp day, const PodDay& pod) {
    first = end == 0 ? day + pod.first * kMinute : std::min(first, day + pod.first * kMinute);
    end = std::max(end, day + pod.end * kMinute);
    for (const Resource which : kResources) {
      const double own = pod.level[which];
      minutes[which] += pod.minutes[which];
      level[which] = resource_row(which).is_counter ? level[which] + own * pod.minutes[which]
                                                    : std::max(level[which], own);
    }
  }

  float level_of(Resource which) const {
    const int divisor = resource_row(which).is_counter ? std::max(minutes[which], 1) : 1;
    return static_cast<float>(level[which] / divisor);
  }
};

// In the order in which they began, the shortest first.
std::vector<PodLife> lives_in(const std::vector<Day>& days) {
  std::map<PodId, PodLife> by_id;
  for (const Day& day : days) {
    for (const PodDay& pod : day.pods) by_id[pod.id].add(day.start, pod);
  }
  std::vector<PodLife> lives;
  lives.reserve(by_id.size());
  for (const auto& entry : by_id) lives.push_back(entry.second);
  std::ranges::sort(lives, {}, [](const PodLife& life) {
    return std::tuple(life.first, life.end, life.minutes.cpu == 0);
  });
  return lives;
}

// The pods of a parallel Job overlap, and are one run.
void count_runs(const std::vector<PodLife>& lives, std::vector<Day>& days) {
  for (Day& day : days) day.runs = day.short_runs = 0;
  Timestamp next_from = 0;
  for (const PodLife& life : lives) {
    if (life.first < next_from) continue;
    next_from = std::max(life.end - kMinute, life.first + kMinute);
    Day& day = *std::ranges::lower_bound(days, midnight_before(life.first), {}, &Day::start);
    ++day.runs;
    day.short_runs += life.minutes.cpu == 0 ? 1 : 0;
  }
}

void require_calendar_days(const Summary& summary) {
  if (std::ranges::none_of(summary.days, [](const Day& day) { return day.pods.empty(); })) return;
  throw std::invalid_argument("a summary from a snapshot of version 1 cannot slide");
}

bool ends_before(const Day& one, const Day& other) {
  return std::ranges::max(one.pods, {}, &PodDay::end).end <=
         std::ranges::min(other.pods, {}, &PodDay::first).first;
}

void join_parts(Day& day, const Day& other) {
  day.raise(other);
  for (const Resource which : kResources) {
    day.usage[which].levels.add(other.usage[which].levels);
    day.usage[which].startup.add(other.usage[which].startup);
  }
  for (const PodDay& part : other.pods) {
    const auto pod = std::ranges::lower_bound(day.pods, part.id, {}, &PodDay::id);
    if (pod == day.pods.end() || pod->id != part.id) {
      day.pods.insert(pod, part);
      continue;
    }
    PodLife both;
    both.add(0, *pod);
    both.add(0, part);
    pod->first = static_cast<std::uint16_t>(both.first / kMinute);
    pod->end = static_cast<std::uint16_t>(both.end / kMinute);
    for (const Resource which : kResources) {
      pod->minutes[which] = static_cast<std::uint16_t>(both.minutes[which]);
      pod->level[which] = both.level_of(which);
    }
  }
}

void join_parts(Period& period, const Period& other) {
  const auto pool = [&](float Period::*mean, Resource which) {
    const double own = period.minutes_of[which];
    const double more = other.minutes_of[which];
    const double sum = period.*mean * own + other.*mean * more;
    period.*mean = static_cast<float>(sum / std::max(own + more, 1.0));
  };
  pool(&Period::cpu_mean, Resource::kCpu);
  pool(&Period::cpu_total, Resource::kCpu);
  pool(&Period::memory_total, Resource::kMemory);
  pool(&Period::replicas, Resource::kMemory);
  period.cpu_peak = std::max(period.cpu_peak, other.cpu_peak);
  period.memory_peak = std::max(period.memory_peak, other.memory_peak);
  period.cfs_periods += other.cfs_periods;
  period.cfs_throttled += other.cfs_throttled;
  for (const Resource which : kResources) {
    period.minutes_of[which] += other.minutes_of[which];
    period.observed_minutes = std::max(period.observed_minutes, period.minutes_of[which]);
  }
}

// Short periods that are no longer recent become hours.
std::vector<Period> joined_periods(const Summary& one, const Summary& other, Timestamp until) {
  std::vector<Period> parts;
  std::ranges::merge(one.periods, other.periods, std::back_inserter(parts), {}, &Period::start,
                     &Period::start);
  std::vector<Period> periods;
  for (const Period& part : parts) {
    if (periods.empty() || periods.back().end() <= part.start()) {
      periods.push_back(Period::around(part.start(), until));
    }
    join_parts(periods.back(), part);
  }
  periods.shrink_to_fit();
  return periods;
}

// A pod's status goes on showing its last kill, so each later read finds it again, maybe undated.
std::vector<Kill> joined_kills(std::vector<Kill> earlier, const std::vector<Kill>& later) {
  std::vector<Kill> all = earlier;
  for (const Kill& kill : later) {
    const auto same = std::ranges::find_if(earlier, [&](const Kill& known) {
      return known.pod == kill.pod && known.of_child == kill.of_child &&
             known.limit == kill.limit &&
             (kill.undated ? known.at <= kill.at : known.at == kill.at);
    });
    if (same == earlier.end()) {
      all.push_back(kill);
    } else {
      earlier.erase(same);
    }
  }
  std::ranges::stable_sort(all, {}, &Kill::at);
  return all;
}

}  // namespace

PodId pod_id(std::string_view name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return PodId{crc64_ecma_refl(0, bytes, name.size())};
}

void MemoryMarks::raise(const MemoryMarks& other) {
  high_water = std::max(high_water, other.high_water);
  unreclaimable = std::max(unreclaimable, other.unreclaimable);
  with_pod_memory = std::max(with_pod_memory, other.with_pod_memory);
  read_failed = read_failed || other.read_failed;
}

void DayUsage::raise_peak(std::int64_t amount, Timestamp at) {
  std::tie(peak, peak_at) = std::max(std::pair(peak, peak_at), std::pair(amount, at));
}

bool Day::has_data() const {
  return std::ranges::any_of(kResources,
                             [&](Resource which) { return usage[which].minutes() > 0; });
}

void Day::raise(const Day& other) {
  for (const Resource which : kResources) {
    DayUsage& own = usage[which];
    own.raise_peak(other.usage[which].peak, other.usage[which].peak_at);
    own.startup_peak = std::max(own.startup_peak, other.usage[which].startup_peak);
  }
  marks.raise(other.marks);
  unexplained_peak = std::max(unexplained_peak, other.unexplained_peak);
}

Period Period::around(Timestamp at, Timestamp until) {
  const Seconds length = at < (until - kRecent) / kHour * kHour ? kHour : kRecentPeriod;
  return {.start_minute = static_cast<std::uint32_t>(at / length * length / kMinute),
          .minutes = static_cast<std::uint8_t>(length / kMinute)};
}

void Summary::merge(const Summary& other) {
  require_calendar_days(*this);
  require_calendar_days(other);
  for (const Day& day : other.days) {
    for (const Day& own : std::ranges::equal_range(days, day.start, {}, &Day::start)) {
      if (ends_before(own, day) || ends_before(day, own)) continue;
      throw std::invalid_argument("summaries of the same time cannot be merged");
    }
  }
  for (const Day& day : other.days) {
    const auto own = std::ranges::lower_bound(days, day.start, {}, &Day::start);
    if (own == days.end() || own->start != day.start) {
      days.insert(own, day);
    } else {
      join_parts(*own, day);
    }
  }
  days.shrink_to_fit();
  kills = read_until <= other.read_until ? joined_kills(kills, other.kills)
                                         : joined_kills(other.kills, kills);
  read_until = std::max(read_until, other.read_until);
  periods = joined_periods(*this, other, read_until);
  for (const Hold& hold : other.holds) {
    if (std::ranges::count(holds, hold) == 0) holds.push_back(hold);
  }
  settle();
}

void Summary::drop_before(Timestamp day) {
  require_calendar_days(*this);
  const Timestamp from = midnight_before(day);
  std::erase_if(days, [&](const Day& one) { return one.start < from; });
  std::erase_if(periods, [&](const Period& one) { return one.start() < from; });
  std::erase_if(kills, [&](const Kill& one) { return one.at < from; });
  settle();
}

void Summary::drop_oldest_day() {
  if (!days.empty()) drop_before(days.front().start + kDay);
}

void Summary::settle() {
  const std::vector<PodLife> lives = lives_in(days);
  count_runs(lives, days);
  pods = static_cast<int>(lives.size());
  origin = end = last_pods_since = 0;
  if (!lives.empty()) {
    origin = lives.front().first;
    end = std::ranges::max(lives, {}, &PodLife::end).end;
    const auto ran_on = [&](const PodLife& life) { return life.end >= end - kEndsTogether; };
    last_pods_since = std::ranges::find_if(lives, ran_on)->first;
  }

  Day highest;
  for (const Day& day : days) highest.raise(day);
  marks = highest.marks;
  if (marks.unreclaimable) {
    marks.unreclaimable = std::max(*marks.unreclaimable, highest.unexplained_peak);
  }
  for (const Resource which : kResources) {
    startup_peak[which] = highest.usage[which].startup_peak;
    std::vector<float> levels;
    for (const PodLife& life : lives) {
      if (life.minutes[which] >= kHour / kMinute) levels.push_back(life.level_of(which));
    }
    quietest[which] = levels.empty() ? 0 : std::ranges::min(levels);
    busiest[which] = levels.empty() ? 0 : std::ranges::max(levels);
  }
}

SummaryPointer History::find(const ContainerKey& key) const {
  if (SummaryPointer found = summaries.find(key)) return found;
  return summaries.find({{key.workload.ns, key.workload.name, ""}, key.container});
}

void DataSpan::add(const SummaryPointer& summary) {
  if (summary == nullptr || summary->periods.empty()) return;
  span_ = {std::min(span_.start, summary->origin),
           std::max(span_.end, summary->periods.back().end())};
}

std::optional<Window> DataSpan::window() const {
  if (span_.start > span_.end) return std::nullopt;
  // Sparse samples seldom fall on the window's edges.
  return Window{span_.start - whole_.start > kHour ? span_.start : whole_.start,
                whole_.end - span_.end > kHour ? span_.end : whole_.end};
}

std::optional<Window> data_span(const History& history) {
  DataSpan span(history.window);
  for (const auto& [key, entry] : history.summaries) span.add(entry.load());
  return span.window();
}

}  // namespace snug
