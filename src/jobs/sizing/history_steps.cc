// What the history says, whether it is enough, and the size that follows from it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "sizing/draft.h"
#include "sizing/holdout.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

constexpr int kLeastMinutes = kTimeToRaise / kMinute;
// A rate needs two samples, so CPU covers a little less time than memory does.
constexpr int kLeastCpuMinutes = kLeastMinutes - 30;
constexpr int kLeastRuns = 3;

struct Shortfall {
  std::string label;
  std::string text;
};

std::optional<Shortfall> too_few_runs(const Draft& draft, const Aggregate& seen) {
  const int runs = draft.workload.is_batch ? seen.runs : draft.summary().pods;
  if (runs < kLeastRuns) {
    return {{fmt::format("under {} runs", kLeastRuns),
             fmt::format("Not enough data: {} seen, and {} are needed.", count_of(runs, "run"),
                         kLeastRuns)}};
  }
  if (runs - seen.short_runs >= kLeastRuns && seen.minutes.cpu > 0) return std::nullopt;
  return {{"runs too short",
           fmt::format("Not enough data: {} of {} were shorter than a scrape interval, so their "
                       "CPU and their peak are unknown.",
                       std::max(seen.short_runs, runs - seen.minutes.cpu), count_of(runs, "run"))}};
}

// Nothing if the resource has enough history for a number.
std::optional<Shortfall> shortfall(const Draft& draft, const Aggregate& seen, Resource which) {
  if (draft.summary().days.empty()) {
    return {
        {"no history", draft.container.role == Role::kInit
                           ? "No history: an init container usually ends before it is scraped."
                           : "No history: there is no sample of this container in the window."}};
  }
  const bool is_cpu = which == Resource::kCpu;
  if (!is_cpu && seen.minutes.memory == 0) {
    return {{"no memory data", "Not enough data: there are CPU samples but none of memory."}};
  }
  if (draft.runs_to_completion()) return too_few_runs(draft, seen);
  const bool may_fall_short = is_cpu && seen.minutes.memory >= kLeastMinutes;
  if (seen.minutes[which] >= (may_fall_short ? kLeastCpuMinutes : kLeastMinutes))
    return std::nullopt;
  return {{is_cpu ? "too little CPU data" : "under 6 hours",
           fmt::format("Not enough data: {} of {}history, and 6 hours are needed.",
                       format_duration(seen.minutes[which] * kMinute), is_cpu ? "CPU " : "")}};
}

void describe_usage(Draft& draft, const Aggregate& seen) {
  const Usage& usage = *draft.advice.usage;
  std::vector<std::string> amounts;
  std::vector<std::string> facts;
  if (draft.is_measured(Resource::kCpu)) {
    amounts.push_back(format_cpu(*usage.cpu_p95));
    facts.push_back(
        fmt::format("CPU p95 is {:.{}f}m", *usage.cpu_p95, *usage.cpu_p95 < 10 ? 1 : 0));
  }
  if (draft.is_measured(Resource::kMemory)) {
    amounts.push_back(format_memory(*usage.memory_max));
    facts.push_back("memory peaked at " + amounts.back());
  }
  const std::string span =
      draft.runs_to_completion()
          ? count_of(seen.runs, "run")
          : format_duration(std::max(seen.minutes.cpu, seen.minutes.memory) * kMinute);
  // With no current values, the table has columns for the usage.
  draft.note(draft.advice.current_known ? "uses " + join(amounts, ", ") : "",
             fmt::format("Over {}, the busiest replica's {}.", span, join(facts, " and ")));
}

void size_cpu(Draft& draft, const Size& size) {
  draft.set_request(Resource::kCpu, size.cpu, draft.strategy.request_rule.cpu);
  const double p95 = *draft.advice.usage->cpu_p95;
  if (draft.on_fargate() || p95 <= 2.0 * size.cpu + 20) return;
  // The strategy covers the time between the bursts, and favours recent days.
  if (const Amount& today = draft.current().requests.cpu; today > size.cpu) {
    const auto bursts = static_cast<Millicores>(std::ceil(std::min<double>(p95, kMaxAmount)));
    draft.raise_request(Resource::kCpu, std::min(*today, bursts), "its bursts");
  }
  draft.note("bursts",
             "Its CPU p95 is far above its usual load, so the request is not lowered below that.");
}

void size_memory(Draft& draft, const Size& size) {
  draft.set_request(Resource::kMemory, size.memory, draft.strategy.request_rule.memory);
  const Bytes peak = round_up(*draft.advice.usage->memory_max, kMi);
  draft.set_limit(Resource::kMemory, std::max(size.memory_limit, peak),
                  size.memory_limit < peak ? "the peak" : draft.strategy.limit_rule);
  const Bytes needed = round_up(hard_peak(draft.advice), kMi);
  draft.raise_limit(Resource::kMemory, needed, "the peak");
  draft.least.requests.memory =
      std::min({draft.follows ? followed_peak(draft) : peak, needed, size.memory});
}

void name_uneven_replicas(Draft& draft) {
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

void measure_usage(Draft& draft, const Aggregate& seen) {
  const Summary& summary = draft.summary();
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
    if (day.usage.memory.minutes() == 0) continue;
    usage.memory_mean =
        usage.memory_mean.value_or(0) + day.usage.memory.levels.sum / seen.minutes.memory;
    if (day.usage.memory.peak < usage.memory_max) continue;
    usage.memory_max = day.usage.memory.peak;
    usage.memory_max_at = day.usage.memory.peak_at;
  }
  // Held this early, it is in a wrong unit, and would only raise false alarms.
  if (draft.advice.is_held(Resource::kCpu)) usage.cpu_p95 = usage.cpu_mean = usage.cpu_max = {};
  if (draft.advice.is_held(Resource::kMemory)) {
    usage.memory_max.reset();
    usage.memory_mean.reset();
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

void size_from_history(Draft& draft, const Aggregate& seen) {
  const PerResource<std::optional<Shortfall>> missing{shortfall(draft, seen, Resource::kCpu),
                                                      shortfall(draft, seen, Resource::kMemory)};
  if (const auto& first = missing.memory ? missing.memory : missing.cpu) {
    draft.caution(first->label, first->text);
  }
  const auto is_usable = [&](Resource which) {
    return !missing[which] && !draft.advice.is_held(which);
  };
  // One resource is of use only where the other can keep today's number.
  if (std::ranges::count_if(kResources, is_usable) < (draft.advice.current_known ? 1 : 2)) return;

  const Size size = draft.follows && is_default_rule(draft.strategy)
                        ? following_size(seen, followed_peak(draft))
                        : draft.strategy.learn(seen);
  draft.advice.suggested.emplace();
  draft.advice.basis = Basis::kHistory;
  for (const Resource which : kResources) {
    if (!is_usable(which)) {
      draft.set_request(which, draft.current().requests[which], SetBy::Kind::kNoData);
      draft.set_limit(which, draft.current().limits[which], SetBy::Kind::kNoData);
      continue;
    }
    (which == Resource::kCpu ? size_cpu : size_memory)(draft, size);
    const std::int64_t floor = draft.bounds().floors[which];
    if (draft.raise_request(which, floor, SetBy::Kind::kFloor)) {
      draft.note("floor", fmt::format("The floor of {} sets the {} request.",
                                      quantity_of(which, floor), name_of(which)));
    }
  }
  describe_usage(draft, seen);
  name_uneven_replicas(draft);
}

void hold_out(Draft& draft) {
  if (draft.follows) return;
  const auto split = own_split(draft.summary());
  if (!split) return;
  draft.advice.evidence.holdout = score(
      size_from(Aggregate(split->learn), draft.strategy, draft.settings), Aggregate(split->test));
}

void judge_confidence(Draft& draft) {
  if (!draft.advice.suggested) return;
  Evidence& evidence = draft.advice.evidence;
  const auto judge = [&](Confidence confidence, std::string reason) {
    evidence.confidence = confidence;
    evidence.confidence_reason = std::move(reason);
  };
  if (!evidence.kills.empty()) return judge(Confidence::kLow, "an OOM kill hides its real peak");
  if (!draft.advice.is_measured()) return judge(Confidence::kLow, "a default, not a measurement");
  for (const Resource which : kResources) {
    if (draft.is_measured(which)) continue;
    return judge(Confidence::kLow, fmt::format("its {} is not sized from usage", name_of(which)));
  }
  if (!evidence.holdout) return judge(Confidence::kLow, "too few days to test it on");
  if (evidence.holdout->days_above_limit > 0) {
    return judge(Confidence::kLow, "a later day used far more memory than the earlier ones");
  }
  if (evidence.memory_growth_per_day) return judge(Confidence::kMedium, "memory keeps growing");
  if (evidence.throttled >= kThrottledOften) {
    return judge(Confidence::kMedium, "throttling hides its real CPU");
  }
  if (whole_days(draft.summary()) < kDaysToSeeAWeek ||
      (draft.advice.usage->days < kDaysToSeeAWeek && !draft.runs_to_completion())) {
    return judge(Confidence::kMedium, "less than a week of history");
  }
  if (!draft.advice.held.empty()) return judge(Confidence::kMedium, draft.advice.held[0].label);
  judge(Confidence::kHigh, "a week of history, and it held on days that it had not seen");
}

}  // namespace snug
