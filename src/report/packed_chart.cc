#include "report/packed_chart.h"

#include <algorithm>
#include <cmath>

namespace snug {
namespace {

constexpr Seconds kMostSlots = 360;

Seconds step_for(Window window) {
  constexpr Seconds kFinest = 5 * kMinute;
  const Seconds length = window.end - window.start;
  return length <= kMostSlots * kFinest ? kFinest : (length / kHour / kMostSlots + 1) * kHour;
}

PackedChart::Series series_of(const Chart::Series& series, const PackedChart& chart) {
  PackedChart::Series made{series.name};
  made.levels.resize((chart.frame.window.end - chart.start + chart.step - 1) / chart.step);
  for (const Chart::Point& point : series.points) made.peak = std::max(made.peak, point.value);
  for (const Chart::Point& point : series.points) {
    if (!(point.value > 0) || !std::isfinite(made.peak)) continue;
    const auto level =
        static_cast<std::uint8_t>(std::ceil(point.value / made.peak * PackedChart::kTopLevel));
    const Seconds first = std::max<Seconds>(point.start - chart.start, 0) / chart.step;
    const Seconds last = (point.end - 1 - chart.start) / chart.step;
    for (Seconds slot = first; slot <= last && slot < std::ssize(made.levels); ++slot) {
      made.levels[slot] = std::max(made.levels[slot], level);
    }
  }
  return made;
}

std::vector<Window> runs_of(const Chart::Series& series) {
  std::vector<Window> runs;
  for (const Chart::Point& point : series.points) {
    if (runs.empty() || point.start > runs.back().end) runs.push_back({point.start, point.end});
    runs.back().end = std::max(runs.back().end, point.end);
  }
  return runs;
}

}  // namespace

std::size_t PackedChart::size() const {
  return series.empty() ? 0 : series.size() * series.front().levels.size();
}

PackedChart packed(const Chart& chart) {
  const Seconds step = step_for(chart.window);
  PackedChart made{.frame = {chart.title,
                             chart.resource,
                             chart.window,
                             {},
                             chart.lines,
                             chart.mark_name,
                             chart.marks},
                   .start = chart.window.start / step * step,
                   .step = step};
  for (const Chart::Series& series : chart.series) made.series.push_back(series_of(series, made));
  if (!chart.series.empty()) made.runs = runs_of(chart.series.front());
  return made;
}

PackedChart thinned(PackedChart chart, int factor) {
  chart.step *= factor;
  for (PackedChart::Series& series : chart.series) {
    std::vector<std::uint8_t> merged((series.levels.size() + factor - 1) / factor);
    for (std::size_t slot = 0; slot < series.levels.size(); ++slot) {
      merged[slot / factor] = std::max(merged[slot / factor], series.levels[slot]);
    }
    series.levels = std::move(merged);
  }
  return chart;
}

}  // namespace snug
