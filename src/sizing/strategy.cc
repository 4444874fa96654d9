#include "sizing/strategy.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"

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
    settled += day.cpu.count;
    starting += day.startup_cpu.count;
  }
  if (starting * 5 > settled) return all_cpu(days, half_life_days);
  Distribution cpu(half_life_days);
  for (const Day& day : days) cpu.add(day.cpu, day.index);
  return cpu;
}

double spread_of_daily_peaks(Days days) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const Day& day : days) {
    if (day.memory.count == 0) continue;
    const auto peak = static_cast<double>(day.memory_peak - days.front().memory_peak);
    count += 1;
    sum += peak;
    squares += peak * peak;
  }
  return count == 0 ? 0 : std::sqrt(std::max(0.0, squares / count - std::pow(sum / count, 2)));
}

// Margins grow with the square root of the size, because small containers swing more for their
// size than large ones. The constants are for cores and GiB; docs/method.md has their measurements.
Size balanced_memory(double peak, double spread) {
  const auto root = [](double bytes) { return std::sqrt(bytes / kGi) * kGi; };
  return {.memory = whole_memory(1.02 * peak + 0.03 * root(peak)),
          .memory_limit = whole_memory(1.25 * peak + 0.35 * root(peak + 20 * spread))};
}

Size balanced(Days days) {
  Size size = balanced_memory(memory_peak(days), spread_of_daily_peaks(days));
  const double p93 = settled_cpu(days, 4).quantile(0.93);
  size.cpu = whole_cpu(p93 + 0.03 * std::sqrt(p93 / kCore) * kCore);
  return size;
}

Size krr(Days days) {
  const Bytes memory = whole_memory(1.15 * memory_peak(days));
  return {whole_cpu(all_cpu(days).quantile(0.95)), memory, memory};
}

// The VPA's histograms have buckets that grow by 5%, and it takes the end of the bucket.
double vpa_bucket_end(double value, double first_bucket) {
  const double bucket = std::floor(std::log(value * 0.05 / first_bucket + 1) / std::log(1.05));
  return first_bucket * (std::pow(1.05, bucket + 1) - 1) / 0.05;
}

Size vpa(Days days) {
  Distribution peaks(1);
  for (const Day& day : days) {
    if (day.memory.count > 0) peaks.add(day.memory_peak, day.index);
  }
  const Bytes memory = whole_memory(1.15 * vpa_bucket_end(peaks.quantile(0.9), 1e7));
  return {whole_cpu(1.15 * vpa_bucket_end(all_cpu(days, 1).quantile(0.9), 10)), memory, memory};
}

Size mean(Days days) {
  const Bytes memory = whole_memory(all_memory(days).mean());
  return {whole_cpu(all_cpu(days).mean()), memory, memory};
}

constexpr PerResource<std::string_view> kBalancedRule{"recent p93 and a margin",
                                                      "peak and a margin"};

constexpr Strategy kStrategies[] = {
    {"balanced",
     balanced,
     kBalancedRule,
     "peak and headroom",
     {2, 12 * kMi},
     MemoryLimitRule::kHeadroom,
     0.1},
    {"safe",
     balanced,
     kBalancedRule,
     "peak and headroom",
     {2, 12 * kMi},
     MemoryLimitRule::kEqual,
     0.1},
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

Size size_from(Days days, const Strategy& strategy, const Settings& settings) {
  Size size = strategy.learn(days);
  size.cpu = std::max(size.cpu, settings.floors.cpu.value_or(strategy.floors.cpu));
  size.memory = std::max(size.memory, settings.floors.memory.value_or(strategy.floors.memory));
  size.memory_limit = std::max(size.memory_limit, size.memory);
  const MemoryLimitRule rule = settings.memory_limit.value_or(strategy.memory_limit);
  if (rule == MemoryLimitRule::kEqual) size.memory = size.memory_limit;
  size.cpu = std::min(size.cpu, settings.ceilings.cpu.value_or(size.cpu));
  size.memory = std::min(size.memory, settings.ceilings.memory.value_or(size.memory));
  return size;
}

Size size_for_peak(Bytes peak) { return balanced_memory(peak, 0); }

Distribution all_cpu(Days days, double half_life_days) {
  Distribution cpu(half_life_days);
  for (const Day& day : days) {
    cpu.add(day.cpu, day.index);
    if (day.startup_cpu.count > 0) cpu.add(day.startup_cpu, day.index);
  }
  return cpu;
}

Distribution all_memory(Days days) {
  Distribution memory;
  for (const Day& day : days) memory.add(day.memory, day.index);
  return memory;
}

Bytes memory_peak(Days days) {
  Bytes peak = 0;
  for (const Day& day : days) peak = std::max(peak, day.memory_peak);
  return peak;
}

}  // namespace snug
