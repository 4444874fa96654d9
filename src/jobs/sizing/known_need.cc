#include "sizing/known_need.h"

#include <fmt/format.h>

#include <algorithm>

#include "kube/hpa_targets.h"

namespace snug {
namespace {

// An HPA ignores a smaller departure from its target.
constexpr double kHpaTolerance = 0.1;

}  // namespace

std::optional<std::string> why_too_low(const Advice& advice, const Container& container,
                                       Resource which, std::int64_t limit) {
  const Usage usage = advice.usage.value_or(Usage{});
  if (which == Resource::kCpu) {
    if (usage.cpu_max <= static_cast<double>(limit)) return std::nullopt;
    return "its CPU peaked at " + format_cpu(*usage.cpu_max);
  }
  if (usage.memory_max >= limit) return "its memory peaked at " + format_memory(*usage.memory_max);
  if (usage.memory_high_water >= limit) {
    return "the kernel saw it reach " + format_memory(*usage.memory_high_water);
  }
  for (const Kill& kill : advice.evidence.kills) {
    if (!kill.limit) return "it was OOM-killed at an unknown size";
    if (kill.limit >= limit) return "it was OOM-killed at " + format_memory(*kill.limit);
  }
  if (const auto claim = container.runtime.claim(); claim && claim->passes(limit)) {
    return fmt::format("it may use {} by {}", format_memory(claim->bytes), claim->set_by);
  }
  if (limit >= advice.current.limits.memory.value_or(kMaxAmount)) return std::nullopt;
  for (const MemorySetting& setting : container.runtime.settings) {
    if (!setting.percent_of_limit || setting.use == MemorySetting::Use::kAtStart) continue;
    const double heap = static_cast<double>(limit) * *setting.percent_of_limit / 100;
    if (!(usage.memory_max > heap)) continue;
    return fmt::format("{} would be {}, under its peak of {}", setting.text(), format_memory(heap),
                       format_memory(*usage.memory_max));
  }
  if (!container.runtime.unknown.empty()) {
    return "its memory settings are not all known: " + container.runtime.unknown;
  }
  for (const std::string& name : container.limit_readers.memory) {
    if (name != "GOMEMLIMIT") return name + " comes from its memory limit";
  }
  return std::nullopt;
}

std::optional<std::string> why_it_would_scale_out(const Workload& workload, const Advice& advice,
                                                  Resource which, std::int64_t request) {
  const Container* container = workload.spec.find(advice.key.container);
  if (container == nullptr ||
      container->resources.requests[which].value_or(kMaxAmount) <= request) {
    return std::nullopt;
  }
  const Usage usage = advice.usage.value_or(Usage{});
  const std::optional<double> used = which == Resource::kCpu ? usage.cpu_p95 : usage.memory_mean;
  for (const Hpa* hpa : lasting_hpas(workload.hpas)) {
    for (const ResourceMetric& metric : hpa->metrics) {
      if (metric.resource != which || !follows_containers(metric, workload.spec) ||
          !counts_container(metric, *container))
        continue;
      double others = 0;
      for (const Container& other : workload.spec.containers) {
        if (&other == container || !counts_container(metric, other)) continue;
        others += static_cast<double>(other.resources.requests[which].value_or(0));
      }
      const double own = static_cast<double>(request);
      const double target = *metric.percent / 100.0;
      if (used ? *used <= target * (own + kHpaTolerance * (own + others)) : others > 0) continue;
      return fmt::format("{} {} would scale on {}% of that, and {}", hpa->meta.kind, hpa->meta.name,
                         *metric.percent,
                         used ? "it uses " + format_amount(which, *used) : "its usage is unknown");
    }
  }
  return std::nullopt;
}

// Code, stacks and buffers lie outside a heap, and the program's own memory outside a volume.
Bytes limit_for(const MemoryClaim& claim, Bytes peak) {
  const Bytes room = std::max(claim.bytes / 4, 128 * kMi);
  return round_up(claim.bytes + (claim.is_volume ? std::max(room, peak) : room), kMi);
}

}  // namespace snug
