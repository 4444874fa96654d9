#include "sizing/known_need.h"

namespace snug {

std::optional<std::string> why_too_low(const Advice& advice, const Container& container,
                                       Resource which, std::int64_t limit) {
  const Usage usage = advice.usage.value_or(Usage{});
  if (which == Resource::kCpu) {
    if (usage.cpu_max <= static_cast<double>(limit)) return std::nullopt;
    return "its CPU peaked at " + format_cpu(*usage.cpu_max);
  }
  if (usage.memory_max >= limit) return "its memory peaked at " + format_memory(*usage.memory_max);
  for (const Kill& kill : advice.evidence.kills) {
    if (!kill.limit) return "it was OOM-killed at an unknown size";
    if (kill.limit >= limit) return "it was OOM-killed at " + format_memory(*kill.limit);
  }
  if (container.jvm.max_bytes >= limit) {
    return "its JVM may grow the heap to " + format_memory(*container.jvm.max_bytes);
  }
  return std::nullopt;
}

}  // namespace snug
