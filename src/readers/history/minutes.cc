#include "history/minutes.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace snug {
namespace {

constexpr std::size_t kLongestStride = 8 * 1440;

void raise_in(std::vector<DayPeak>& peaks, const DayPeak& peak) {
  auto held = peaks.end();
  while (held != peaks.begin() && (held - 1)->day >= peak.day) --held;
  if (held == peaks.end() || held->day != peak.day) {
    peaks.insert(held, peak);
  } else if (std::tie(peak.amount, peak.at) > std::tie(held->amount, held->at)) {
    *held = peak;
  }
}

std::int64_t whole_amount(double amount) {
  return static_cast<std::int64_t>(std::ceil(std::min<double>(amount, kMaxAmount)));
}

}  // namespace

std::span<const float> Minutes::within(Minute from, Minute to) const {
  from = std::clamp(from, begin(), end());
  to = std::clamp(to, from, end());
  return std::span(values_).subspan(from - begin_, to - from);
}

std::pair<Minute, Minute> Minutes::with_data(Minute from, Minute to) const {
  Minute first = std::max(from, begin());
  Minute last = std::min(to, end());
  while (first < last && values_[first - begin_] < 0) ++first;
  while (first < last && values_[last - 1 - begin_] < 0) --last;
  return first < last ? std::pair(first, last) : std::pair(to, to);
}

std::span<float> Minutes::open(Minute from, Minute to) {
  if (from >= to) return {};
  if (empty()) begin_ = from;
  if (from < begin_) {
    values_.insert(values_.begin(), begin_ - from, kNoData);
    begin_ = from;
  }
  // Growing in long strides saves copying, and pages that are never written cost nothing.
  if (const auto size = static_cast<std::size_t>(to - begin_); size > values_.capacity()) {
    values_.reserve(empty() ? size : std::min(10 * size, size + kLongestStride));
  }
  if (to > end()) values_.resize(to - begin_, kNoData);
  return std::span(values_).subspan(from - begin_, to - from);
}

void Minutes::raise(Minute from, Minute to, float value) {
  for (float& held : open(from, to)) held = std::max(held, value);
}

void Minutes::overwrite(const Minutes& newer, Minute from, Minute to) {
  std::tie(from, to) = newer.with_data(from, to);
  const auto values = newer.within(from, to);
  const auto own = open(from, to);
  for (std::size_t i = 0; i < values.size(); ++i) own[i] = values[i] < 0 ? own[i] : values[i];
  values_.shrink_to_fit();
}

void PodUsage::add_sample(Resource which, Timestamp at, double amount, Minute until) {
  const float value = float_at_least(std::min<double>(amount, kMaxAmount));
  const Minute minute = at / kMinute;
  const Timestamp day = midnight_before(at);
  std::vector<DayPeak>& own = peaks[which];
  minutes[which].raise(minute, value);
  if (own.empty() || own.back().day != day ||
      amount >= static_cast<double>(own.back().amount) - 1) {
    raise_peak(which, at, amount);
  }
  if (until <= minute + 1) return;
  minutes[which].raise(minute + 1, until, value);
  if (until * kMinute > day + kDay) raise_in(own, {day + kDay, whole_amount(amount), at});
}

void PodUsage::raise_peak(Resource which, Timestamp at, double amount) {
  raise_in(peaks[which], {midnight_before(at), whole_amount(amount), at});
}

void PodUsage::update(const PodUsage& newer) {
  // The peak of a read that could not tell page cache apart is all a need.
  const Bytes unexplained = std::max(marks.unreclaimable ? 0 : memory_peak(),
                                     newer.marks.unreclaimable ? 0 : newer.memory_peak());
  marks.raise(newer.marks);
  if (marks.unreclaimable) marks.unreclaimable = std::max(*marks.unreclaimable, unexplained);
  for (const Resource which : kResources) {
    minutes[which].overwrite(newer.minutes[which], 0, kNever);
    for (const DayPeak& one : newer.peaks[which]) raise_in(peaks[which], one);
  }
  cfs_periods.overwrite(newer.cfs_periods, 0, kNever);
  cfs_throttled.overwrite(newer.cfs_throttled, 0, kNever);
  for (const Minute start : newer.restarts) {
    if (std::ranges::count(restarts, start) == 0) restarts.push_back(start);
  }
  if (newer.began) began = std::min(began.value_or(kNever), *newer.began);
}

Bytes PodUsage::memory_peak() const {
  return peaks.memory.empty() ? 0 : std::ranges::max(peaks.memory, {}, &DayPeak::amount).amount;
}

std::pair<Minute, Minute> PodUsage::with_data(Minute from, Minute to) const {
  std::pair all(to, to);
  for (const Resource which : kResources) {
    const auto own = minutes[which].with_data(from, to);
    if (own.first == to) continue;
    all = all.first == to
              ? own
              : std::pair(std::min(all.first, own.first), std::max(all.second, own.second));
  }
  return all;
}

PodUsage PodUsage::part(Minute from, Minute to) const {
  PodUsage made{.began = began};
  if (const Minute first = with_data().first; first < std::min(from, began.value_or(kNever))) {
    made.began = first;
  }
  for (const Resource which : kResources) {
    made.minutes[which].overwrite(minutes[which], from, to);
    for (const DayPeak& one : peaks[which]) {
      const Minute midnight = one.day / kMinute;
      const Minute minute = std::max(one.at / kMinute, midnight);
      if ((minute >= from && minute < to) ||
          !made.minutes[which].within(midnight, midnight + kMinutesPerDay).empty()) {
        made.peaks[which].push_back(one);
      }
    }
  }
  made.cfs_periods.overwrite(cfs_periods, from, to);
  made.cfs_throttled.overwrite(cfs_throttled, from, to);
  for (const Minute start : restarts) {
    if (start + kStartupMinutes > from && start < to) made.restarts.push_back(start);
  }
  if (made.with_data().first != kNever || made.memory_peak() > 0) made.marks = marks;
  return made;
}

}  // namespace snug
