#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/defaults.h"
#include "config/pattern.h"
#include "kube/resources.h"
#include "kube/workload.h"

namespace snug {

enum class CpuLimitRule : std::uint8_t { kNone, kKeep, kEqual };
enum class MemoryLimitRule : std::uint8_t { kHeadroom, kEqual, kKeep, kNone };

// In the enum's order.
inline std::vector<std::string> memory_limit_names() {
  return {"headroom", "equal", "keep", "none"};
}

// What one part of the policy says about sizing. What is unset stays as it was.
struct SettingsChange {
  std::optional<std::string> strategy;
  Amounts floors;
  Amounts ceilings;
  std::optional<CpuLimitRule> cpu_limit;
  std::optional<MemoryLimitRule> memory_limit;
  std::optional<double> tolerance;
};

// How advice is made. What is unset follows the strategy.
struct Settings {
  std::string strategy = "balanced";
  Amounts floors;  // Of requests.
  Amounts ceilings;
  CpuLimitRule cpu_limit = CpuLimitRule::kNone;
  std::optional<MemoryLimitRule> memory_limit;  // Unset keeps a limit that is known.
  // A number within this share of the suggestion is left alone.
  std::optional<double> tolerance;
  ByPattern<SettingsChange> overrides;
  Defaults defaults;

  bool adds_memory_limits = false;   // Where `keep` would leave a container without one.
  bool allow_short_history = false;  // A cut needs no more history than a raise.
  bool allow_unpinning = false;      // A Guaranteed pod with whole CPUs is treated like any other.
  std::optional<Timestamp> today;    // If set, history that ended long before it carries no cut.

  using ContainerTest = std::function<bool(const Workload&, const std::string& container)>;
  std::shared_ptr<const ContainerTest> is_cpu_limit_exempt;  // Null if none is.

  void apply(const SettingsChange& change);
  // With the overrides that match applied. Whatever sizes a container starts from this.
  Settings for_container(const ContainerKey& key) const;
};

}  // namespace snug
