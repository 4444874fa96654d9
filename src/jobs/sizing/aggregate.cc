#include "sizing/aggregate.h"

#include <algorithm>

namespace snug {

Distribution all_cpu(Days days, double half_life_days) {
  Distribution cpu(half_life_days);
  for (const Day& day : days) {
    cpu.add(day.usage.cpu.levels, days_into(days, day));
    if (day.usage.cpu.startup.count > 0) cpu.add(day.usage.cpu.startup, days_into(days, day));
  }
  return cpu;
}

Aggregate::Aggregate(Days some) : days(some) {
  for (const Day& day : days) {
    for (const Resource which : kResources) minutes[which] += day.usage[which].minutes();
    runs += day.runs;
    short_runs += day.short_runs;
    memory_peak = std::max(memory_peak, day.usage.memory.peak);
  }
}

const Distribution& Aggregate::cpu() const {
  if (!built_.cpu) built_.cpu = all_cpu(days, 0);
  return *built_.cpu;
}

const Distribution& Aggregate::memory() const {
  if (!built_.memory) {
    built_.memory.emplace();
    for (const Day& day : days) built_.memory->add(day.usage.memory.levels, days_into(days, day));
  }
  return *built_.memory;
}

}  // namespace snug
