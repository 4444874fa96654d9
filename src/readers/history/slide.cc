#include "history/slide.h"

#include <algorithm>

namespace snug {
namespace {

Timestamp start_with(const SlidingSummary& sliding, Window taken) {
  return sliding.since == 0 ? taken.start : std::min(sliding.since, taken.start);
}

}  // namespace

Slide::Slide(SlidingSummary& sliding, Window taken, Timestamp close_before)
    : sliding_(sliding),
      taken_(taken),
      known_since_(sliding.since),
      close_before_(close_before),
      earlier_({start_with(sliding, taken), taken.end}),
      later_({start_with(sliding, taken), taken.end}) {
  sliding.since = start_with(sliding, taken);
}

void Slide::add(PodId id, const PodUsage& pod) {
  if (taken_.start < sliding_.closed_until) add_to_closed_time(id, pod);
  const Minute from = std::max(taken_.start, sliding_.closed_until) / kMinute;
  const Minute to = close_before_ / kMinute;
  sliding_.add(id, pod.part(std::max(from, to)));
  if (from < to) close_pod(id, pod.part(from, to));
}

// A closed day cannot tell new minutes from known ones, but a peak can come twice and do no harm.
void Slide::add_to_closed_time(PodId id, const PodUsage& pod) {
  if (taken_.start < known_since_) {
    earlier_.add(id, pod.part(taken_.start / kMinute, known_since_ / kMinute));
  }
  for (const DayPeak& peak : pod.peaks.memory) {
    if (peak.at < known_since_ || peak.at >= sliding_.closed_until) continue;
    Day* home = home_of(peak.day - 1, sliding_.closed.days);
    if (home == nullptr || peak.amount <= home->usage.memory.peak) continue;
    home->usage.memory.raise_peak(peak.amount, peak.at);
    home->unexplained_peak = peak.amount;
  }
}

void Slide::close_pod(PodId id, PodUsage fresh) {
  auto& open = sliding_.open;
  std::optional<PodUsage> known;
  for (auto day = open.begin(); day != open.end() && day->first.first < close_before_;) {
    const Timestamp start = day->first.first;
    if (auto entry = open.extract({start, id})) {
      if (known) {
        known->update(entry.mapped());
      } else {
        known = std::move(entry.mapped());
      }
    }
    day = open.lower_bound({start + kDay, PodId{}});
  }
  if (known && fresh != PodUsage{.began = fresh.began}) known->update(fresh);
  PodUsage& whole = known ? *known : fresh;
  whole.began = std::min(whole.began.value_or(kNever), first_minute_of(id, sliding_.closed));
  later_.add(id, whole);
  for (const DayPeak& peak : whole.peaks.memory) {
    if (peak.amount > highest_.amount) highest_ = peak;
  }
}

// As from a downsampled past. A Fold has no day to put it on, so it goes to the next one.
void Slide::keep_peak_without_minutes(const Summary& folded) {
  if (!folded.days.empty() || highest_.amount == 0) return;
  if (!sliding_.open.empty()) {
    auto& [key, pod] = *sliding_.open.begin();
    PodUsage peak;
    peak.peaks.memory = {{key.first, highest_.amount, highest_.at}};
    pod.update(peak);
  } else if (Day* home = home_of(highest_.day, sliding_.closed.days)) {
    home->usage.memory.raise_peak(highest_.amount, highest_.at);
  }
}

void Slide::finish() {
  while (!sliding_.open.empty() && sliding_.open.begin()->first.first < close_before_) {
    close_pod(sliding_.open.begin()->first.second, {});
  }
  if (const Summary before = earlier_.finish(); !before.days.empty()) sliding_.closed.merge(before);
  const Summary after = later_.finish();
  keep_peak_without_minutes(after);
  if (after.days.empty()) return;
  sliding_.closed.merge(after);
  // No further than the data, so that a clock that leaps ahead closes no day that is yet to come.
  sliding_.closed_until = after.days.back().start + kDay;
}

}  // namespace snug
