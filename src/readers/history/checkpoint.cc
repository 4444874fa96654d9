#include "history/checkpoint.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace snug {
namespace {

// About 180 pods for a whole day.
constexpr std::size_t kMostOpenBytes = 4 << 20;
constexpr Seconds kPartOfDay = 6 * kHour;
// A crash loop makes 288 a day in each pod.
constexpr std::size_t kMostWitnessed = 1000;
// Prometheus dates a kill by its scrape, which may only come after the kubelet's back-off.
constexpr Seconds kScrapedBefore = 2 * kMinute;
constexpr Seconds kScrapedAfter = 10 * kMinute;

std::size_t bytes_of(const PodUsage& pod) {
  const auto size = [](const Minutes& minutes) { return minutes.end() - minutes.begin(); };
  return sizeof(pod) + sizeof(float) * (size(pod.minutes.cpu) + size(pod.minutes.memory) +
                                        size(pod.cfs_periods) + size(pod.cfs_throttled));
}

bool is_shown_again(const Kill& known, const Kill& shown) {
  return known.pod == shown.pod && (shown.undated ? known.at <= shown.at : known.at == shown.at);
}

bool is_scrape_of(const Kill& scraped, const Kill& witnessed) {
  if (scraped.pod != witnessed.pod) return false;
  // A status tells of a killed child only when its run ends.
  const bool may_be_early = scraped.of_child && witnessed.of_child;
  return (may_be_early || scraped.at >= witnessed.at - kScrapedBefore) &&
         (scraped.undated || scraped.at <= witnessed.at + kScrapedAfter);
}

// The pods with a witnessed kill that their status no longer shows. Sizing reads the others' status
// itself.
std::set<std::string> pods_that_forgot(std::span<const Kill> witnessed, const Workload& workload,
                                       const std::string& container) {
  std::set<std::string> names;
  for (const Kill& kill : witnessed) {
    const auto shows_it = [&](const Pod* pod) {
      if (pod->meta.name != kill.pod) return false;
      const ContainerTrouble& trouble = pod->trouble_of(container);
      return trouble.oom_killed_at == kill.at || trouble.earlier_oom_killed_at == kill.at;
    };
    if (!names.contains(kill.pod) && std::ranges::none_of(workload.pods, shows_it)) {
      names.insert(kill.pod);
    }
  }
  return names;
}

std::vector<Kill> kills_since(const Checkpoint& checkpoint, Timestamp start,
                              const Workload& workload, const std::string& container) {
  std::vector<Kill> kills;
  for (const auto& [until, kill] : checkpoint.kills) {
    if (until >= start) kills.push_back(kill);
  }
  std::ranges::stable_sort(kills, {}, &Kill::at);
  const auto& all = checkpoint.witnessed;
  const std::span<const Kill> witnessed(std::ranges::lower_bound(all, start, {}, &Kill::at),
                                        all.end());
  const std::set<std::string> pods = pods_that_forgot(witnessed, workload, container);
  std::vector<bool> is_matched(kills.size());
  for (const Kill& kill : witnessed) {
    if (!pods.contains(kill.pod)) continue;
    std::size_t at = 0;
    while (at < is_matched.size() && (is_matched[at] || !is_scrape_of(kills[at], kill))) ++at;
    if (at == is_matched.size()) {
      kills.push_back(kill);
    } else {
      is_matched[at] = true;
      if (!kills[at].limit) kills[at].limit = kill.limit;
    }
  }
  std::ranges::stable_sort(kills, {}, &Kill::at);
  return kills;
}

}  // namespace

Cursor Checkpoint::cursor() const {
  Timestamp end = usage.closed.end;
  Timestamp start = usage.closed.origin;
  for (const auto& entry : usage.open) {
    const auto [first, last] = entry.second.with_data();
    if (first == last) continue;
    end = std::max(end, last * kMinute);
    if (start == 0 || first * kMinute < start) start = first * kMinute;
  }
  return {usage.since, read_until, end, start};
}

Timestamp Checkpoint::end_of(PodId id) const {
  for (const auto& [key, pod] : std::views::reverse(usage.open)) {
    if (key.second != id) continue;
    if (const auto [first, last] = pod.with_data(); first != last) return last * kMinute;
  }
  for (const Day& day : std::views::reverse(usage.closed.days)) {
    const auto pod = std::ranges::lower_bound(day.pods, id, {}, &PodDay::id);
    if (pod != day.pods.end() && pod->id == id) return day.start + pod->end * kMinute;
  }
  return 0;
}

void Checkpoint::add_kills(std::span<const Kill> shown, Window read, Timestamp taken_from) {
  std::vector<bool> is_matched(kills.size());
  for (const Kill& kill : shown) {
    // A read that begins while a status shows an old kill finds it at its start, with no date.
    const Timestamp until = kill.undated || kill.at < read.start ? read.end : kill.at;
    std::size_t at = is_matched.size();
    while (at > 0 && (is_matched[at - 1] || !is_shown_again(kills[at - 1].second, kill))) --at;
    if (at > 0) {
      is_matched[at - 1] = true;
      kills[at - 1].first = std::max(kills[at - 1].first, until);
    } else if (kill.at >= taken_from || kill.at < read.start) {
      kills.emplace_back(until, kill);
    }
  }
}

void Checkpoint::add_witnessed(const Kill& kill) {
  const auto same_time = std::ranges::equal_range(witnessed, kill.at, {}, &Kill::at);
  if (std::ranges::count(same_time, kill.pod, &Kill::pod) > 0) return;
  witnessed.insert(same_time.end(), kill);
  if (witnessed.size() <= kMostWitnessed) return;
  // The highest limit is what memory is raised from.
  const auto lower = std::ranges::find_if(witnessed, [&](const Kill& one) {
    return std::any_of(&one + 1, &std::as_const(witnessed).back() + 1,
                       [&](const Kill& later) { return later.limit >= one.limit; });
  });
  witnessed.erase(lower == witnessed.end() ? lower - 1 : lower);
}

void Checkpoint::add_hold(const Hold& hold, Timestamp until) {
  std::erase_if(holds, [&](const auto& known) { return known.second == hold; });
  holds.emplace_back(until, hold);
}

void Checkpoint::bound_open_minutes(Timestamp before) {
  std::size_t bytes = 0;
  for (const auto& entry : usage.open) bytes += bytes_of(entry.second);
  if (bytes > kMostOpenBytes) usage.close(before - before % kPartOfDay);
}

void Checkpoint::drop_before(Timestamp day) {
  if (usage.since != 0 && usage.since < day) {
    usage.closed.drop_before(day);
    usage.open.erase(usage.open.begin(), usage.open.lower_bound({day, PodId{}}));
    usage.since = day;
  }
  const auto is_over = [&](const auto& one) { return one.first < day; };
  std::erase_if(kills, is_over);
  std::erase_if(holds, is_over);
  std::erase_if(witnessed, [&](const Kill& kill) { return kill.at < day; });
}

Timestamp start_of_view(const Checkpoint& checkpoint, Timestamp wanted) {
  if (wanted >= checkpoint.usage.closed_until) return wanted;
  return std::clamp(checkpoint.usage.since, midnight_before(wanted), wanted);
}

Summary view_of(Checkpoint checkpoint, Window window, const Workload& workload,
                const std::string& container) {
  const Timestamp start = start_of_view(checkpoint, window.start);
  SlidingSummary& usage = checkpoint.usage;
  if (start >= usage.closed_until && start > usage.since) {
    usage.closed = {};
    usage.since = start;
    for (auto& entry : usage.open) entry.second = entry.second.part(start / kMinute);
  } else {
    usage.closed.drop_before(start);
  }
  Summary summary = usage.summary(window.end);
  summary.read_until = window.end;
  summary.kills = kills_since(checkpoint, start, workload, container);
  for (const auto& [until, hold] : checkpoint.holds) {
    if (until >= start) summary.holds.push_back(hold);
  }
  return summary;
}

}  // namespace snug
