#pragma once

#include "kube/live_pod.h"
#include "kube/pod_spec.h"
#include "resize/goal.h"

namespace snug {

// Why something stays as it is.
struct LeftAlone {
  std::string container;  // Empty for the whole pod or workload.
  std::optional<Resource> resource;
  std::string reason;

  auto operator<=>(const LeftAlone&) const = default;
};

// What else bounds one pod's resize.
struct PodBounds {
  std::optional<Total> room;  // That its node has left to request. Nothing if unknown.
  const char* lacks_room = "Its node";
  std::string not_lowered;  // Why nothing of it may fall. Empty if it may.
  bool sees_throttling = false;
  int max_growth = 1;
};

// With `sizes` in place of those that it has.
Qos qos_with(const LivePod& pod, const PodSizes& sizes);

// As near to the goal as the pod can go while it runs. No container restarts for it, its QoS class
// stays, and no value is added or taken away. `left` gains the reason for each part that stays.
PodSizes size_toward(const Goal& goal, const LivePod& pod, const PodBounds& bounds,
                     std::vector<LeftAlone>& left);

// Whether a pod may go from its spec to these sizes by the same rules.
bool can_take(const LivePod& pod, const PodSizes& sizes);

bool lowers_any(const PodSizes& from, const PodSizes& to);
// What the scheduler counts more of. It may be negative.
Total added_requests(const PodSizes& from, const PodSizes& to);

// "app: CPU request 2 to 250m, memory request 4Gi to 320Mi".
std::string describe_change(const PodSizes& from, const PodSizes& to);

}  // namespace snug
