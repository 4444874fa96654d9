#pragma once

#include <map>
#include <span>

#include "model/advice.h"
#include "pools/pool.h"

namespace snug {

// A member's spec as the scheduler sees it, today and with the suggestions applied.
class Requests {
 public:
  // With no advice, nothing changes.
  explicit Requests(std::span<const Advice> advice);

  static PodSpec current(const Member& member);
  // A request stays as it is if it has no suggestion, or if a VPA or the provider would undo one.
  PodSpec suggested(const Member& member) const;
  // The same if the provider let it be.
  PodSpec advised(const Member& member) const;

 private:
  std::map<ContainerKey, const Advice*> advice_;
};

// Fills in the pool's `workloads`, `daemons`, `waiting` and `todays_nodes`.
void add_loads(PoolFit& fit, const Pool& pool, const Requests& requests, const History& history);

}  // namespace snug
