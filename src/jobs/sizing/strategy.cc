#include "sizing/strategy.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "sizing/rounding.h"

namespace snug {
namespace {

// The small allowance keeps a float's error from adding a whole step.
Millicores whole_cpu(double millicores) {
  return std::llround(std::ceil(std::min<double>(millicores, kMaxAmount) * (1 - 1e-6)));
}

Bytes whole_memory(double bytes) { return std::llround(std::ceil(bytes / kMi - 1e-9)) * kMi; }

// Start-up is left out of a service's CPU, unless it is most of what the container does.
Distribution settled_cpu(Days days, double half_life_days) {
  int settled = 0;
  int starting = 0;
  for (const Day& day : days) {
    settled += day.usage.cpu.levels.count;
    starting += day.usage.cpu.startup.count;
  }
  if (starting * 5 > settled) return all_cpu(days, half_life_days);
  Distribution cpu(half_life_days);
  for (const Day& day : days) cpu.add(day.usage.cpu.levels, days_into(days, day));
  return cpu;
}

// A history's first and last day are seldom whole, and a few hours may miss the daily peak. So one
// that is no higher than the day beside it weighs only as much as it has of that day's minutes.
double weight_of_peak(Days days, const Day& day) {
  const DayUsage& own = day.usage.memory;
  if (own.minutes() == 0) return 0;
  const bool is_first = &day == &days.front();
  // Days of a version 1 snapshot, which list no pods, were not cut by the calendar.
  if (days.size() == 1 || day.pods.empty() || (!is_first && &day != &days.back())) return 1;
  const DayUsage& beside = days[is_first ? 1 : days.size() - 2].usage.memory;
  if (own.peak > beside.peak || own.minutes() >= beside.minutes()) return 1;
  return static_cast<double>(own.minutes()) / beside.minutes();
}

double spread_of_daily_peaks(Days days) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const Day& day : days) {
    if (day.usage.memory.minutes() == 0) continue;
    // A low last day counts in full: that errs towards a higher limit.
    const double weight = &day == &days.back() ? 1 : weight_of_peak(days, day);
    const auto peak = static_cast<double>(day.usage.memory.peak - days.front().usage.memory.peak);
    count += weight;
    sum += weight * peak;
    squares += weight * peak * peak;
  }
  return count == 0 ? 0 : std::sqrt(std::max(0.0, squares / count - std::pow(sum / count, 2)));
}

// Margins grow with the square root of the size, because small containers swing more for their
// size than large ones. The constants are for cores and GiB; docs/reference/method.md scores them.
double root(double bytes) { return std::sqrt(bytes / kGi) * kGi; }

double balanced_request(double peak) { return 1.02 * peak + 0.03 * root(peak); }

Size balanced_memory(double peak, double spread) {
  const Bytes limit = whole_memory(1.25 * peak + 0.35 * root(peak + 20 * spread));
  return {.memory = nearest_step(Resource::kMemory, balanced_request(peak), peak),
          .memory_limit = up_to_step(Resource::kMemory, limit)};
}

Size balanced(const Aggregate& past) {
  Size size = balanced_memory(past.memory_peak, spread_of_daily_peaks(past.days));
  const Distribution cpu = settled_cpu(past.days, 4);
  const double p93 = cpu.quantile(0.93);
  size.cpu =
      nearest_step(Resource::kCpu, p93 + 0.03 * std::sqrt(p93 / kCore) * kCore, cpu.quantile(0.9));
  return size;
}

Size krr(const Aggregate& past) {
  const Bytes memory = whole_memory(1.15 * past.memory_peak);
  return {whole_cpu(past.cpu().quantile(0.95)), memory, memory};
}

// The VPA's histograms have buckets that grow by 5%, and it takes the end of the bucket.
double vpa_bucket_end(double value, double first_bucket) {
  const double bucket = std::floor(std::log(value * 0.05 / first_bucket + 1) / std::log(1.05));
  return first_bucket * (std::pow(1.05, bucket + 1) - 1) / 0.05;
}

Size vpa(const Aggregate& past) {
  Distribution peaks(1);
  for (const Day& day : past.days) {
    const double weight = weight_of_peak(past.days, day);
    if (weight > 0) peaks.add(day.usage.memory.peak, days_into(past.days, day), weight);
  }
  const Bytes memory = whole_memory(1.15 * vpa_bucket_end(peaks.quantile(0.9), 1e7));
  return {whole_cpu(1.15 * vpa_bucket_end(all_cpu(past.days, 1).quantile(0.9), 10)), memory,
          memory};
}

Size mean(const Aggregate& past) {
  const Bytes memory = whole_memory(past.memory().mean());
  return {whole_cpu(past.cpu().mean()), memory, memory};
}

constexpr Strategy balanced_with(std::string_view name, MemoryLimitRule memory_limit) {
  constexpr PerResource<std::string_view> kRule{"recent p93 and a margin", "peak and a margin"};
  return {name, balanced, kRule, "peak and headroom", {2, 12 * kMi}, memory_limit, 0.1, true};
}

constexpr Strategy kStrategies[] = {
    balanced_with("balanced", MemoryLimitRule::kHeadroom),
    balanced_with("safe", MemoryLimitRule::kEqual),
    {"krr", krr, {"p95", "peak and 15%"}, "peak and 15%", {10, 100 * kMi}, MemoryLimitRule::kEqual},
    // These two have no rule for limits.
    {"vpa",
     vpa,
     {"recent p90 and 15%", "p90 of recent daily peaks and 15%"},
     "",
     {25, 250 * kMi},
     MemoryLimitRule::kKeep},
    {"mean", mean, {"mean", "mean"}, "", {1, kMi}, MemoryLimitRule::kKeep},
};

}  // namespace

std::span<const Strategy> all_strategies() { return kStrategies; }

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  for (const Strategy& strategy : all_strategies()) names.emplace_back(strategy.name);
  return names;
}

const Strategy& strategy_named(std::string_view name) {
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.name == name) return strategy;
  }
  throw Error(fmt::format("there is no strategy '{}'", excerpt(name)),
              choose_from(name, strategy_names()));
}

Bounds::Bounds(const Strategy& strategy, const Settings& settings)
    : floors{settings.floors.cpu.value_or(strategy.floors.cpu),
             settings.floors.memory.value_or(strategy.floors.memory)},
      ceilings(settings.ceilings),
      memory_limit(settings.memory_limit.value_or(strategy.memory_limit)) {}

std::int64_t Bounds::capped(Resource which, std::int64_t request) const {
  return std::min(request, ceilings[which].value_or(request));
}

Size size_from(const Aggregate& past, const Strategy& strategy, const Settings& settings) {
  const Bounds bounds(strategy, settings);
  const Size learnt = strategy.learn(past);
  const Bytes request = std::max(learnt.memory, bounds.floors.memory);
  const Bytes limit = std::max(learnt.memory_limit, request);
  // Under the rule `equal` the request rises to the limit, since a limit at the bare peak would be
  // passed on one day in ten.
  const bool is_equal = bounds.memory_limit == MemoryLimitRule::kEqual;
  return {bounds.capped(Resource::kCpu, std::max(learnt.cpu, bounds.floors.cpu)),
          bounds.capped(Resource::kMemory, is_equal ? limit : request), limit};
}

Size following_size(const Aggregate& past, Bytes recent_peak) {
  const double p92 = settled_cpu(past.days, 1).quantile(0.92);
  return {whole_cpu(p92 + 0.03 * std::sqrt(p92 / kCore) * kCore),
          whole_memory(balanced_request(recent_peak)),
          balanced_memory(past.memory_peak, spread_of_daily_peaks(past.days)).memory_limit};
}

Bytes request_after_overrun(Bytes peak) { return whole_memory(1.05 * peak + 0.05 * root(peak)); }

bool is_default_rule(const Strategy& strategy) { return strategy.learn == balanced; }

// Such a peak is a lower bound, so rounding takes nothing from its margin.
Size size_for_peak(Bytes peak) {
  Size size = balanced_memory(peak, 0);
  size.memory = up_to_step(Resource::kMemory, whole_memory(balanced_request(peak)));
  return size;
}

}  // namespace snug
