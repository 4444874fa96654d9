// What the history says, whether it is enough, and the size that follows from it.

#include <fmt/format.h>

#include "base/text.h"
#include "sizing/signs.h"
#include "sizing/steps.h"
#include "sizing/trial.h"

namespace snug {
namespace {

constexpr int kLeastMinutes = 6 * 60;
// A rate needs two samples, so CPU covers a little less time than memory does.
constexpr int kLeastCpuMinutes = kLeastMinutes - 30;
constexpr int kLeastRuns = 3;

bool runs_to_completion(const Draft& draft) {
  return draft.workload.is_batch || draft.container.role == Role::kInit;
}

// The label and the sentence, if the history is not enough.
std::optional<std::pair<std::string, std::string>> shortfall(const Draft& draft,
                                                             const Stretch& seen) {
  if (draft.summary.days.empty()) {
    return {
        {"no history", draft.container.role == Role::kInit
                           ? "No history: an init container usually ends before it is scraped."
                           : "No history: there is no sample of this container in the window."}};
  }
  if (seen.minutes.memory == 0) {
    return {{"no memory data", "Not enough data: there are CPU samples but none of memory."}};
  }
  if (runs_to_completion(draft)) {
    const int runs = draft.workload.is_batch ? seen.runs : draft.summary.pods;
    if (runs < kLeastRuns) {
      return {{fmt::format("under {} runs", kLeastRuns),
               fmt::format("Not enough data: {} seen, and {} are needed.", count_of(runs, "run"),
                           kLeastRuns)}};
    }
    if (runs - seen.short_runs >= kLeastRuns && seen.minutes.cpu > 0) return std::nullopt;
    return {
        {"runs too short",
         fmt::format("Not enough data: {} of {} were shorter than a scrape interval, so their "
                     "CPU and their peak are unknown.",
                     std::max(seen.short_runs, runs - seen.minutes.cpu), count_of(runs, "run"))}};
  }
  if (seen.minutes.memory < kLeastMinutes) {
    return {{"under 6 hours", fmt::format("Not enough data: {} of history, and 6 hours are needed.",
                                          format_duration(seen.minutes.memory * kMinute))}};
  }
  if (seen.minutes.cpu >= kLeastCpuMinutes) return std::nullopt;
  return {{"too little CPU data",
           fmt::format("Not enough data: {} of CPU history, and 6 hours are needed.",
                       format_duration(seen.minutes.cpu * kMinute))}};
}

void describe_sizing(Draft& draft, const Stretch& seen) {
  const Usage& usage = *draft.advice.usage;
  const std::string span = runs_to_completion(draft)
                               ? count_of(seen.runs, "run")
                               : format_duration(seen.minutes.memory * kMinute);
  // With no current values, the table has columns for the usage.
  const std::string label =
      fmt::format("uses {}, {}", format_cpu(*usage.cpu_p95), format_memory(*usage.memory_max));
  draft.note(draft.advice.current_known ? label : "",
             fmt::format("Over {}, the busiest replica's CPU p95 is {} and memory peaked at {}.",
                         span, fmt::format("{:.{}f}m", *usage.cpu_p95, *usage.cpu_p95 < 10 ? 1 : 0),
                         format_memory(*usage.memory_max)));
  if (!draft.on_fargate() && *usage.cpu_p95 > 2.0 * *draft.suggested().requests.cpu + 20) {
    draft.caution("bursts",
                  "Its CPU p95 is far above the request, which covers the time between "
                  "its bursts and favours recent days. It bursts into what the node has spare.");
  }
  if (runs_to_completion(draft) && (seen.short_runs > 0 || seen.minutes.memory <= 2 * seen.runs)) {
    draft.caution("short runs",
                  "Some runs are about as short as a scrape interval, or shorter, so the true peak "
                  "may be higher than any sample.");
  }
  const Evidence& evidence = draft.advice.evidence;
  for (const Resource which : kResources) {
    const double noticeable = which == Resource::kCpu ? 20 : 32 * kMi;
    if (draft.advice.replicas < 2 ||
        evidence.busiest[which] < 2 * evidence.quietest[which] + noticeable) {
      continue;
    }
    draft.note("uneven replicas",
               fmt::format("Its pods differ: {} ranges from {} to {}. It is sized for the busiest.",
                           name_of(which), format_amount(which, evidence.quietest[which]),
                           format_amount(which, evidence.busiest[which])));
  }
}

}  // namespace

void measure_usage(Draft& draft, const Stretch& seen) {
  const Summary& summary = draft.summary;
  Evidence& evidence = draft.advice.evidence;
  evidence.pods = summary.pods;
  for (const Resource which : kResources) {
    evidence.quietest[which] = summary.quietest[which];
    evidence.busiest[which] = summary.busiest[which];
    evidence.startup_peak[which] = summary.startup_peak[which];
  }
  if (summary.days.empty()) return;

  Usage usage{.days = static_cast<double>(std::max(seen.minutes.cpu, seen.minutes.memory)) /
                      kMinutesPerDay};
  if (const Distribution& cpu = seen.cpu(); !cpu.empty()) {
    usage.cpu_p95 = cpu.quantile(0.95);
    usage.cpu_mean = cpu.mean();
    usage.cpu_max = cpu.quantile(1);
  }
  for (const Day& day : summary.days) {
    if (day.memory.count == 0) continue;
    usage.memory_mean = usage.memory_mean.value_or(0) + day.memory.sum / seen.minutes.memory;
    if (day.memory_peak < usage.memory_max) continue;
    usage.memory_max = day.memory_peak;
    usage.memory_max_at = day.memory_peak_at;
  }
  draft.advice.usage = usage;

  double periods = 0;
  double throttled = 0;
  for (const Period& period : summary.periods) {
    periods += period.cfs_periods;
    throttled += period.cfs_throttled;
  }
  if (periods > 0) evidence.throttled = std::min(1.0, throttled / periods);
}

void size_from_history(Draft& draft, const Stretch& seen) {
  if (auto missing = shortfall(draft, seen)) {
    draft.caution(std::move(missing->first), std::move(missing->second));
    return;
  }
  const Strategy& strategy = draft.strategy;
  const Size size = strategy.learn(seen);
  draft.advice.suggested.emplace();
  draft.advice.basis = Basis::kHistory;
  draft.set_request(Resource::kCpu, size.cpu, strategy.request_rule.cpu);
  draft.set_request(Resource::kMemory, size.memory, strategy.request_rule.memory);
  draft.set_limit(Resource::kMemory, size.memory_limit, strategy.limit_rule);
  describe_sizing(draft, seen);

  const Bytes peak = round_up(*draft.advice.usage->memory_max, kMi);
  draft.raise_limit(Resource::kMemory, peak, "the peak");
  draft.least.requests.memory = std::min(peak, size.memory);
  // No process runs in no memory. Some sandboxed runtimes report that.
  if (peak == 0) {
    draft.raise_request(Resource::kMemory, draft.current().requests.memory.value_or(0),
                        kUnmeasured);
    draft.least.limits.memory = draft.current().limits.memory;
    draft.set_limit(Resource::kMemory, draft.current().limits.memory, kUnmeasured);
    draft.caution(
        "memory reads zero",
        "Every memory sample is zero, which is no measurement, so memory is not lowered.");
  }
  for (const Resource which : kResources) {
    const std::int64_t floor = draft.bounds().floors[which];
    if (draft.raise_request(which, floor, "the floor")) {
      draft.note("floor", fmt::format("The floor of {} sets the {} request.",
                                      quantity_of(which, floor), name_of(which)));
    }
  }
}

void hold_out(Draft& draft) {
  const auto split = own_split(draft.summary);
  if (!split) return;
  draft.advice.evidence.holdout =
      score(size_from(Stretch(split->learn), draft.strategy, draft.settings), Stretch(split->test));
}

void judge_confidence(Draft& draft) {
  Evidence& evidence = draft.advice.evidence;
  if (!evidence.holdout || !evidence.kills.empty()) return;
  const bool has_week = whole_days(draft.summary) >= kDaysToSeeAWeek &&
                        (draft.advice.usage->days >= kDaysToSeeAWeek || runs_to_completion(draft));
  const bool held = evidence.holdout->days_above_limit == 0;
  const bool steady = !evidence.memory_growth_per_day && evidence.throttled < kThrottledOften;
  evidence.confidence = !held                ? Confidence::kLow
                        : has_week && steady ? Confidence::kHigh
                                             : Confidence::kMedium;
}

}  // namespace snug
