#pragma once

#include "base/time.h"
#include "kube/pod_spec.h"

// How a kubelet's OOM kills and evictions are read.
namespace snug {

// The Event comes before the pod's grace period, and its status after.
constexpr Seconds kSameEviction = 10 * kMinute;

// The limit at which that container is killed: its own, or else its pod's.
inline Amount memory_limit_in(const PodSpec& spec, const std::string& container) {
  const Container* own = spec.find(container);
  if (own == nullptr) return std::nullopt;
  const Amount& own_limit = own->resources.limits.memory;
  const Amount& limit = own_limit ? own_limit : spec.pod_level.limits.memory;
  return limit > 0 ? limit : std::nullopt;
}

}  // namespace snug
