#pragma once

#include <map>
#include <span>

#include "cost/reach.h"
#include "nodes/pool.h"

namespace snug {

// A member's spec as the scheduler sees it, today and with the suggestions applied.
class Requests {
 public:
  // With no advice, nothing changes.
  explicit Requests(std::span<const Advice> advice);

  static PodSpec current(const Member& member);
  PodSpec suggested(const Member& member, Reach reach = Reach::kTeam) const;

 private:
  std::map<ContainerKey, const Advice*> advice_;
};

// Fills in the pool's `workloads`, `daemons`, `waiting` and `todays_nodes`.
void add_loads(PoolFit& fit, const Pool& pool, const Requests& requests, const History& history);

}  // namespace snug
