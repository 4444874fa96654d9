#include "check/coverage.h"

#include "kube/workload_kinds.h"

namespace snug {
namespace {

Coverage::State state_of(const CheckedContainer& own, Resource which) {
  using enum Coverage::State;
  const Resources& resources = own.effective->resources;
  const ValueSource source = own.request_from[which];
  if (source == ValueSource::kPodLevel) return kPodLevel;
  if (!(resources.requests[which] > 0)) return kNone;
  if (source == ValueSource::kLimit) return kLimitOnly;
  if (source != ValueSource::kWritten) return kDefaulted;
  return resources.limits[which] > 0 ? kBoth : kRequestOnly;
}

}  // namespace

void Coverage::add(const Coverage& cluster) {
  workloads += cluster.workloads;
  containers += cluster.containers;
  injected += cluster.injected;
  inits += cluster.inits;
  bounded_inits += cluster.bounded_inits;
  for (const Resource which : kResources) {
    for (int state = 0; state <= kNone; ++state)
      states[which][state] += cluster.states[which][state];
  }
}

bool is_inline_values(const CheckedWorkload& workload) {
  const Meta& meta = *workload.workload->meta;
  return stands_for_inline_values(meta.kind) && !meta.origin.file.empty();
}

Coverage coverage_of(std::span<const CheckedWorkload> workloads) {
  Coverage coverage;
  for (const CheckedWorkload& workload : workloads) {
    if (is_inline_values(workload)) continue;
    ++coverage.workloads;
    for (const CheckedContainer& own : workload.containers) {
      if (own.effective->role == Role::kInit) {
        ++coverage.inits;
        if (own.limit_from.memory != ValueSource::kUnset) ++coverage.bounded_inits;
        continue;
      }
      ++coverage.containers;
      if (own.advice->injected) ++coverage.injected;
      for (const Resource which : kResources) ++coverage.states[which][state_of(own, which)];
    }
  }
  return coverage;
}

}  // namespace snug
