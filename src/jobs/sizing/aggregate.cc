#include "sizing/aggregate.h"

#include <algorithm>

namespace snug {

Distribution all_cpu(Days days, double half_life_days) {
  Distribution cpu(half_life_days);
  for (const Day& day : days) {
    cpu.add(day.cpu, day.index);
    if (day.startup_cpu.count > 0) cpu.add(day.startup_cpu, day.index);
  }
  return cpu;
}

Aggregate::Aggregate(Days some) : days(some) {
  for (const Day& day : days) {
    minutes.cpu += day.cpu_minutes();
    minutes.memory += day.memory.count;
    runs += day.runs;
    short_runs += day.short_runs;
    memory_peak = std::max(memory_peak, day.memory_peak);
  }
}

const Distribution& Aggregate::cpu() const {
  if (!built_.cpu) built_.cpu = all_cpu(days, 0);
  return *built_.cpu;
}

const Distribution& Aggregate::memory() const {
  if (!built_.memory) {
    built_.memory.emplace();
    for (const Day& day : days) built_.memory->add(day.memory, day.index);
  }
  return *built_.memory;
}

}  // namespace snug
