#include "report/views/usage_chart.h"

namespace snug {
namespace {

Chart::Series series_of(std::string name, const Summary& summary, float Period::*field) {
  Chart::Series series{std::move(name)};
  for (const Period& period : summary.periods) {
    series.points.push_back({period.start(), period.end(), period.*field});
  }
  return series;
}

void add_lines(Chart& chart, const std::string& name, Amount now, Amount next, Tone tone) {
  if (next) chart.lines.push_back({(now == next ? "" : "new ") + name, *next, tone});
  if (now > 0 && now != next) chart.lines.push_back({name + " now", *now, Tone::kDim, true});
}

Chart usage_chart(const Advice& advice, const Summary& summary, Resource which) {
  Chart chart{.title = which == Resource::kCpu ? "CPU" : "Memory",
              .resource = which,
              .window = {summary.periods.front().start(), summary.periods.back().end()},
              .mark_name = "OOM kill"};
  if (which == Resource::kCpu) {
    chart.series = {series_of("hourly mean", summary, &Period::cpu_mean),
                    series_of("peak", summary, &Period::cpu_peak)};
  } else {
    chart.series = {series_of("peak", summary, &Period::memory_peak)};
    for (const Kill& kill : advice.evidence.kills) {
      if (kill.at >= chart.window.start) chart.marks.push_back(kill.at);
    }
  }
  const Resources next = advice.suggested.value_or(Resources{});
  add_lines(chart, "limit", advice.current.limits[which], next.limits[which], Tone::kCaution);
  add_lines(chart, "request", advice.current.requests[which], next.requests[which], Tone::kGood);
  return chart;
}

}  // namespace

std::vector<Chart> usage_charts(const Advice& advice, const Summary* summary) {
  std::vector<Chart> charts;
  if (!advice.usage || summary == nullptr || summary->periods.empty()) return charts;
  if (advice.usage->cpu_p95) charts.push_back(usage_chart(advice, *summary, Resource::kCpu));
  if (advice.usage->memory_max) charts.push_back(usage_chart(advice, *summary, Resource::kMemory));
  return charts;
}

}  // namespace snug
