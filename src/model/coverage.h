#pragma once

#include <string_view>
#include <vector>

#include "model/advice.h"
#include "model/platform.h"

namespace snug {

// Where one of a container's values comes from.
enum class ValueSource : std::uint8_t {
  kUnset,
  kWritten,
  kLimit,       // A request that the API server copies from the limit.
  kLimitRange,  // A default of the namespace.
  kAdmission,   // In the pod but not in its template: a webhook or a VPA set it.
  kPodLevel,    // The container has none, and shares the pod's.
};

constexpr std::string_view name_of(ValueSource source) {
  constexpr std::string_view kNames[] = {"unset",      "written",   "limit",
                                         "limitrange", "admission", "pod"};
  return kNames[static_cast<int>(source)];
}

// A container as `check` sees it.
struct CheckedContainer {
  const Container* effective = nullptr;  // As the pod gets it.
  const Container* written = nullptr;    // In its template, or else in its pod.
  const Advice* advice = nullptr;
  PerResource<ValueSource> request_from;
  PerResource<ValueSource> limit_from;
};

// It points into an Estate and into the advice for it.
struct CheckedWorkload {
  const Workload* workload = nullptr;
  const PodSpec* written = nullptr;  // Its template's, or else a pod's.
  Platform platform = Platform::kNodes;
  std::vector<CheckedContainer> containers;
};

}  // namespace snug
