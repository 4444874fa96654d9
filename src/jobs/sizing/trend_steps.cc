// Changes within the window. A rise holds a cut back. A drop moves no number: only the team knows
// whether it will last.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sizing/draft.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

using PeriodSpan = std::span<const Period>;

PeriodSpan since(PeriodSpan periods, Timestamp time) {
  return {std::ranges::lower_bound(periods, time, {}, &Period::start), periods.end()};
}

struct Line {
  double per_day = 0;
  double fit = 0;  // R squared.
};

Line memory_line(PeriodSpan periods) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (const Period& period : periods) {
    if (period.memory_peak == 0) continue;
    const double weight = period.observed_minutes;
    const double day = static_cast<double>(period.start() - periods.front().start()) / kDay;
    const double memory = period.memory_peak - periods.front().memory_peak;
    n += weight;
    x += weight * day;
    y += weight * memory;
    xx += weight * day * day;
    xy += weight * day * memory;
    yy += weight * memory * memory;
  }
  const double x_spread = n * xx - x * x;
  const double y_spread = n * yy - y * y;
  if (x_spread <= 0 || y_spread <= 0) return {};
  const double together = n * xy - x * y;
  return {together / x_spread, together * together / (x_spread * y_spread)};
}

// A single step fits a line to at most 0.75, and a cache that has filled no longer rises.
std::optional<double> steady_growth(PeriodSpan periods) {
  if (periods.empty()) return std::nullopt;
  const Seconds span = periods.back().end() - periods.front().start();
  if (span < 36 * kHour) return std::nullopt;
  const Line whole = memory_line(periods);
  const Line lately = memory_line(since(periods, periods.back().end() - span / 3));
  const double grown = whole.per_day * static_cast<double>(span) / kDay;
  const bool grows = whole.fit >= 0.8 && lately.per_day >= whole.per_day / 2 &&
                     grown >= std::max(0.1 * periods.back().memory_peak, 8.0 * kMi);
  return grows ? std::optional(whole.per_day) : std::nullopt;
}

void name_growth(Draft& draft, Timestamp replaced) {
  const PeriodSpan all = draft.summary().periods;
  auto growth = steady_growth(since(all, replaced));
  if (!growth) growth = steady_growth(all);
  if (!growth || !draft.advice.usage->memory_max) return;
  draft.hold(Resource::kMemory, "memory grows",
             "Its memory is still growing, so its peak lies ahead. The cut can be made once it "
             "levels off.");
  draft.advice.evidence.memory_growth_per_day = growth;
  std::string text = fmt::format("Memory grows steadily, by {} a day, which looks like a leak",
                                 format_memory(*growth));
  const auto days_until = [&](Bytes limit) { return (limit - all.back().memory_peak) / *growth; };
  if (const Amount limit = draft.current().limits.memory; limit > 0 && days_until(*limit) < 7) {
    draft.danger("memory grows",
                 fmt::format("{}. It reaches today's limit within {}.", text,
                             format_duration(std::max(days_until(*limit), 0.05) * kDay)));
  } else {
    draft.caution("memory grows", text + ". No limit holds that for long.");
  }
}

// Means of the hourly peaks, so that one spike before the rollout is not taken for a level.
double level(PeriodSpan periods, Resource which) {
  double sum = 0;
  double minutes = 0;
  for (const Period& period : periods) {
    sum += period.observed_minutes *
           static_cast<double>(which == Resource::kCpu ? period.cpu_mean : period.memory_peak);
    minutes += period.observed_minutes;
  }
  return minutes == 0 ? 0 : sum / minutes;
}

void name_drop(Draft& draft, Timestamp replaced) {
  const PeriodSpan all = draft.summary().periods;
  const PeriodSpan after = since(all, replaced);
  const PeriodSpan before = all.first(all.size() - after.size());
  if (after.empty() || before.empty() || replaced - before.front().start() < 6 * kHour) return;
  const Seconds age = after.back().end() - replaced;
  for (const Resource which : kResources) {
    // CPU follows the time of day, so less than a day proves nothing.
    const bool is_cpu = which == Resource::kCpu;
    const double then = level(before, which);
    const double now = level(after, which);
    if (age < (is_cpu ? kDay : 3 * kHour) || now > 0.7 * then ||
        then - now < (is_cpu ? 20 : 16 * kMi)) {
      continue;
    }
    draft.note(
        "dropped since rollout",
        fmt::format("Its {} has dropped from about {} to {} since the last rollout, at {}. The "
                    "advice covers both; --history {}h sizes the new version alone.",
                    name_of(which), format_amount(which, then), format_amount(which, now),
                    format_time(replaced), age / kHour));
  }
}

// The latest hours against the highest that the same hours of an earlier day reached, so that
// neither the time of day nor a weekday passes for a rise. Nothing if it has not risen.
std::optional<std::pair<double, double>> rise_since(PeriodSpan all, Timestamp changed,
                                                    Resource which) {
  const Timestamp end = all.back().end();
  const Timestamp from = std::max(changed, end - kDay);
  std::optional<double> then;
  for (Seconds back = kDay; end - back > all.front().start(); back += kDay) {
    if (end - back > changed + kHour) continue;
    const PeriodSpan day = since(all, (from - back) / kHour * kHour);
    const PeriodSpan hours =
        day.first(day.size() - since(day, std::min(end - back, changed)).size());
    if (!hours.empty()) then = std::max(then.value_or(0), level(hours, which));
  }
  const double now = level(since(all, from), which);
  if (!(then > 0) || now <= 1.25 * *then + (which == Resource::kCpu ? 20 : 16 * kMi))
    return std::nullopt;
  return std::pair(*then, now);
}

// The memory peak counts at once, but a percentile of CPU would take days to follow.
void cover_new_cpu(Draft& draft, double level, Seconds lasted) {
  if (!draft.is_measured(Resource::kCpu)) return;
  const auto wanted = static_cast<Millicores>(std::ceil(std::min<double>(level, kMaxAmount)));
  const Millicores today = draft.current().requests.cpu.value_or(0);
  draft.raise_request(Resource::kCpu, lasted >= kTimeToRaise ? wanted : std::min(wanted, today),
                      "its latest usage");
}

// A few heavy hours hardly move a week's percentile, and they are what runs now.
void hold_after_rise(Draft& draft, Timestamp replaced) {
  const PeriodSpan all = draft.summary().periods;
  const Timestamp end = all.back().end();
  const bool is_new = replaced > all.front().start() && end - replaced < kDaysToSeeAWeek * kDay;
  for (const Resource which : kResources) {
    auto rise = is_new ? rise_since(all, replaced, which) : std::nullopt;
    const bool by_rollout = rise.has_value();
    if (!rise) rise = rise_since(all, end - kHour, which);
    if (!rise) continue;
    if (which == Resource::kCpu) {
      cover_new_cpu(draft, rise->second, by_rollout ? end - replaced : kHour);
    }
    draft.hold(
        which, by_rollout ? "heavier since rollout" : "heavier now",
        fmt::format(
            "Its {} has risen from about {} to {} {}. The cut can be made once that "
            "level has a week of history, or has passed.",
            name_of(which), format_amount(which, rise->first), format_amount(which, rise->second),
            by_rollout ? "since the rollout at " + format_time(replaced) : "in the last hour"));
  }
}

}  // namespace

void name_trends(Draft& draft) {
  const Summary& summary = draft.summary();
  if (summary.periods.empty() || draft.workload.is_batch) return;
  Timestamp replaced = summary.last_pods_since;
  // A StatefulSet's new pods carry on the old ones' names, so only the objects show the rollout.
  if (!draft.workload.pods.empty()) {
    const Timestamp created = draft.workload.pods.back()->meta.created;
    if (created < summary.periods.back().start()) replaced = std::max(replaced, created);
  }
  name_growth(draft, replaced);
  name_drop(draft, replaced);
  hold_after_rise(draft, replaced);
}

}  // namespace snug
