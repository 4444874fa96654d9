#include "history/csv/row_times.h"

#include <algorithm>
#include <vector>

namespace snug {
namespace {

// Local time that is written with no zone is read as UTC, and may be this far ahead.
constexpr Seconds kFarthestZone = 14 * kHour;
// Strays come after a pause of this length, and of this many times the usual one.
constexpr Seconds kLongPause = 3 * kHour;
constexpr int kTimesTheUsualPause = 3;
// They have too few hours to size anything by, and the rest has this many rows for each of them.
constexpr std::size_t kMostStrayHours = 5;
constexpr int kRowsForEachStray = 20;

}  // namespace

void RowTimes::add(Timestamp time) {
  Hour& hour = hours_.try_emplace(time / kHour, Hour{0, {time, time}}).first->second;
  ++hour.rows;
  hour.span = {std::min(hour.span.start, time), std::max(hour.span.end, time)};
  ++rows_;
  future_rows_ += is_future(time) ? 1 : 0;
}

Window RowTimes::span() const {
  return {hours_.begin()->second.span.start, hours_.rbegin()->second.span.end};
}

std::int64_t RowTimes::count_after(Timestamp time) const {
  std::int64_t count = 0;
  for (const auto& [index, hour] : hours_) count += hour.span.start > time ? hour.rows : 0;
  return count;
}

bool RowTimes::is_future(Timestamp time) const {
  return time / kHour > (present_ + kFarthestZone) / kHour;
}

bool RowTimes::is_mostly_future() const { return future_rows_ * 2 > rows_; }

Window RowTimes::window(Seconds length) const {
  std::vector<Hour> hours;
  std::vector<Seconds> pauses;
  std::int64_t rows = 0;
  for (const auto& [index, hour] : hours_) {
    if (is_future(hour.span.start) && !is_mostly_future()) break;
    if (!hours.empty()) pauses.push_back(hour.span.start - hours.back().span.end);
    hours.push_back(hour);
    rows += hour.rows;
  }
  std::vector<Seconds> sorted = pauses;
  std::ranges::sort(sorted);
  const Seconds usual = sorted.size() < 2 ? 0 : sorted[(sorted.size() - 1) / 2];

  Timestamp end = hours.back().span.end;
  std::int64_t late_rows = 0;
  for (std::size_t late = 1; late <= std::min(kMostStrayHours, pauses.size()); ++late) {
    const std::size_t last_kept = pauses.size() - late;
    late_rows += hours[last_kept + 1].rows;
    if (late_rows * kRowsForEachStray > rows - late_rows) break;
    if (pauses[last_kept] > std::max(kLongPause, usual * kTimesTheUsualPause)) {
      end = hours[last_kept].span.end;
    }
  }
  // Rows that are a time zone ahead count, but push no others out.
  const Timestamp counted_from = is_future(end) ? end : std::min(end, present_);
  return {std::max<Timestamp>(counted_from - length, 0), end};
}

}  // namespace snug
