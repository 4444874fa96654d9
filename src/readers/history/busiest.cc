#include "history/busiest.h"

namespace snug {

void BusiestMinutes::add(const ContainerKey& key, const PodUsage& pod) {
  constexpr Minute kRanked = kHour / kMinute;
  const std::lock_guard lock(mutex_);
  is_over_limit_ = is_over_limit_ || (tracks_.size() >= kMostContainers && !tracks_.contains(key));
  if (is_over_limit_) return;
  Track& track = tracks_[key];
  const Minutes& memory = pod.minutes.memory;
  track.busiest.memory.open(memory.begin(), memory.end());
  for (Minute at = memory.begin(); at < memory.end(); ++at) {
    track.busiest.memory.raise(at, memory.at(at));
  }
  const Minutes& cpu = pod.minutes.cpu;
  const auto values = track.busiest.cpu.open(cpu.begin(), cpu.end());
  const auto ranks = track.rank.open(cpu.begin(), cpu.end());
  double last_hour = 0;
  for (Minute at = cpu.begin(); at < cpu.end(); ++at) {
    last_hour += std::max(cpu.at(at), 0.0F) - std::max(cpu.at(at - kRanked), 0.0F);
    const auto rank = static_cast<float>(std::max(last_hour, 0.0));
    const std::size_t place = at - cpu.begin();
    if (cpu.at(at) < 0 || std::pair(rank, cpu.at(at)) < std::pair(ranks[place], values[place]))
      continue;
    ranks[place] = rank;
    values[place] = cpu.at(at);
  }
}

const PerResource<Minutes>* BusiestMinutes::find(const ContainerKey& key) const {
  auto found = tracks_.find(key);
  if (found == tracks_.end()) {
    found = tracks_.find({{key.workload.ns, key.workload.name, ""}, key.container});
  }
  return found == tracks_.end() ? nullptr : &found->second.busiest;
}

}  // namespace snug
