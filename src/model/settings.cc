#include "model/settings.h"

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
  Settings own{strategy, floors, ceilings, cpu_limit, memory_limit, tolerance};
  for (const SettingsChange* change : matching(overrides, key)) own.apply(*change);
  return own;
}

}  // namespace snug
