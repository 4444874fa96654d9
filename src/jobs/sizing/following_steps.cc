// The loop's rule. docs/reference/resize.md scores it.

#include <fmt/format.h>

#include <cmath>

#include "sizing/draft.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

// A day, and room for a daily peak that comes late.
constexpr Seconds kMemoryLookBack = 26 * kHour;
constexpr int kRecentHours = 3;
constexpr double kCpuRoom = 1.1;
// Scrapes lag, and the newest period is seldom whole.
constexpr Seconds kOldestToFollow = 30 * kMinute;

// It counts time with samples, so that a gap does not shorten the look back.
Bytes latest_peak(const Summary& summary, Seconds length) {
  float peak = 0;
  for (auto period = summary.periods.rbegin(); period != summary.periods.rend() && length > 0;
       ++period) {
    peak = std::max(peak, period->memory_peak);
    length -= period->minutes_of.memory * kMinute;
  }
  return static_cast<Bytes>(peak);
}

// Nothing unless samples cover most of the hour before `end`.
std::optional<double> cpu_in_hour_before(const Summary& summary, Timestamp end) {
  double sum = 0;
  int minutes = 0;
  for (auto period = summary.periods.rbegin();
       period != summary.periods.rend() && period->end() > end - kHour; ++period) {
    if (period->start() >= end) continue;
    sum += static_cast<double>(period->cpu_mean) * period->minutes_of.cpu;
    minutes += period->minutes_of.cpu;
  }
  return minutes >= 30 ? std::optional(sum / minutes) : std::nullopt;
}

Millicores with_cpu_room(double millicores) {
  return std::llround(std::ceil(std::min<double>(millicores * kCpuRoom, kMaxAmount)));
}

void follow_cpu(Draft& draft) {
  const Amount& request = draft.current().requests.cpu;
  for (int hour = 0; request > 0 && hour < kRecentHours; ++hour) {
    const auto used = cpu_in_hour_before(draft.summary(), draft.window.end - hour * kHour);
    if (!used) continue;
    const bool is_short = hour == 0 && *used > *request + kNegligible.cpu;
    const Millicores wanted = with_cpu_room(*used);
    draft.raise_request(Resource::kCpu, is_short ? wanted : std::min(wanted, *request),
                        "its latest usage");
  }
}

void follow_memory(Draft& draft) {
  const Bytes peak = latest_peak(draft.summary(), kHour);
  if (const Amount& request = draft.current().requests.memory; request > 0 && peak > request) {
    draft.raise_request(Resource::kMemory, request_after_overrun(peak), "its latest usage");
  }
  const Amount& limit = draft.current().limits.memory;
  const Bytes need = hard_peak(draft.advice);
  if (limit > 0 && need > kLimitFills * *limit) {
    draft.raise_limit(Resource::kMemory, size_for_peak(need).memory_limit, "peak and headroom");
  }
}

}  // namespace

Bytes followed_peak(const Draft& draft) {
  return std::min(latest_peak(draft.summary(), kMemoryLookBack), draft.advice.sampled_peak());
}

void follow_latest_usage(Draft& draft) {
  if (!draft.advice.usage || draft.advice.read_failed) return;
  const Timestamp last = draft.summary().end;
  if (draft.window.end - last > kOldestToFollow) {
    return hold_all(draft.holds, "history is stale",
                    fmt::format("Its samples end at {}. The loop lowers nothing that it could not "
                                "raise again.",
                                format_time(last)));
  }
  // Too little history for a number is still enough to see that it is short.
  if (!draft.advice.suggested) {
    draft.advice.suggested = draft.current();
    for (const Resource which : kResources) {
      draft.advice.evidence.request_set_by[which] = SetBy::Kind::kNoData;
    }
  }
  for (const Resource which : kResources) {
    if (!draft.is_measured(which))
      draft.hold(which, "too little history", "It has too little history for a cut.");
  }
  if (draft.advice.usage->cpu_p95) follow_cpu(draft);
  if (draft.advice.usage->memory_max) follow_memory(draft);
}

}  // namespace snug
