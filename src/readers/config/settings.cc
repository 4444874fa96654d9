#include "config/settings.h"

namespace snug {

void Settings::apply(const SettingsChange& change) {
  strategy = change.strategy.value_or(strategy);
  for (const Resource which : kResources) {
    if (change.floors[which]) floors[which] = change.floors[which];
    if (change.ceilings[which]) ceilings[which] = change.ceilings[which];
  }
  cpu_limit = change.cpu_limit.value_or(cpu_limit);
  if (change.memory_limit) memory_limit = change.memory_limit;
  if (change.tolerance) tolerance = change.tolerance;
}

Settings Settings::for_container(const ContainerKey& key) const {
  Settings own{.strategy = strategy,
               .floors = floors,
               .ceilings = ceilings,
               .cpu_limit = cpu_limit,
               .memory_limit = memory_limit,
               .tolerance = tolerance,
               .adds_memory_limits = adds_memory_limits,
               .allow_short_history = allow_short_history,
               .allow_unpinning = allow_unpinning,
               .today = today,
               .is_cpu_limit_exempt = is_cpu_limit_exempt};
  for (const SettingsChange* change : matching(overrides, key)) own.apply(*change);
  return own;
}

}  // namespace snug
