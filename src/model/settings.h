#pragma once

#include <string>

#include "kube/resources.h"

namespace snug {

enum class CpuLimitRule : std::uint8_t { kNone, kKeep, kEqual };
enum class MemoryLimitRule : std::uint8_t { kHeadroom, kEqual, kKeep, kNone };

// How advice is made. What is unset follows the strategy.
struct Settings {
  std::string strategy = "balanced";
  Amounts floors;  // Of requests.
  Amounts ceilings;
  CpuLimitRule cpu_limit = CpuLimitRule::kNone;
  std::optional<MemoryLimitRule> memory_limit;
  // A number within this share of the suggestion is left alone.
  std::optional<double> tolerance;
};

}  // namespace snug
