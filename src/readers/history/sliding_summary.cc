#include "history/sliding_summary.h"

#include <algorithm>

#include "history/fold.h"

namespace snug {
namespace {

// Of the open minutes before `to`.
Summary fold_open(const SlidingSummary& sliding, Minute to, Timestamp read_until) {
  Fold fold({sliding.since, read_until});
  std::map<PodId, Minute> began;
  for (const auto& [key, held] : sliding.open) {
    const PodId id = key.second;
    Minute& first = began.try_emplace(id, first_minute_of(id, sliding.closed)).first->second;
    first = std::min({first, held.began.value_or(kNever), held.with_data().first});
    PodUsage pod = held.part(0, to);
    pod.began = first;
    fold.add(id, pod);
  }
  return fold.finish();
}

// A restart just before midnight is all that the next day may have so far.
bool holds_nothing(const PodUsage& pod) { return pod == PodUsage{.began = pod.began}; }

}  // namespace

Minute first_minute_of(PodId id, const Summary& summary) {
  for (const Day& day : summary.days) {
    const auto pod = std::ranges::lower_bound(day.pods, id, {}, &PodDay::id);
    if (pod != day.pods.end() && pod->id == id) return day.start / kMinute + pod->first;
  }
  return kNever;
}

void SlidingSummary::add(PodId id, const PodUsage& pod) {
  auto [first, end] = pod.with_data();
  if (first == end) end = 0;
  for (const DayPeak& peak : pod.peaks.memory) {
    first = std::min(first, peak.day / kMinute);
    end = std::max(end, std::max(peak.day, peak.at) / kMinute + 1);
  }
  for (Minute from = std::max(first - first % kMinutesPerDay, closed_until / kMinute);
       from < end + kStartupMinutes;) {
    const Timestamp day = midnight_before(from * kMinute);
    const Minute to = (day + kDay) / kMinute;
    if (const PodUsage part = pod.part(from, to); !holds_nothing(part))
      open[{day, id}].update(part);
    from = to;
  }
}

void SlidingSummary::close(Timestamp until) {
  const Minute to = until / kMinute;
  if (to * kMinute <= closed_until) return;
  closed.merge(fold_open(*this, to, until));
  closed_until = to * kMinute;
  for (auto entry = open.begin(); entry != open.end();) {
    entry->second = entry->second.part(to);
    const bool is_done = entry->first.first + kDay <= closed_until || holds_nothing(entry->second);
    entry = is_done ? open.erase(entry) : std::next(entry);
  }
}

Summary SlidingSummary::summary(Timestamp now) const {
  Summary all = closed;
  all.merge(fold_open(*this, kNever, now));
  return all;
}

}  // namespace snug
