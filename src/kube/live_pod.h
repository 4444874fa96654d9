#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/pod_spec.h"
#include "kube/resize_record.h"

namespace snug {

struct LiveContainer {
  std::string name;
  Role role = Role::kApp;
  Resources wished;                   // In the spec.
  std::optional<Resources> in_force;  // In the status. Nothing if the kubelet does not say.
  PerResource<bool> restarts_on_resize;
  bool is_running = false;
  bool was_oom_killed = false;  // Its last run that ended.
  Timestamp ended_at = 0;       // That run.
  int restarts = 0;
};

// What a resize must know of a pod, just after it was read.
struct LivePod {
  Meta meta;
  std::string uid;
  std::string resource_version;
  std::string node;
  std::vector<LiveContainer> containers;
  bool is_deleting = false;
  bool has_failed = false;  // As after an eviction by its kubelet.
  bool is_ready = false;
  Timestamp ready_since = 0;  // When that last changed.
  bool is_windows = false;
  bool has_pod_level_resources = false;
  // What the kubelet says of a resize that it has not finished: "Deferred: …". Empty if none.
  std::string unfinished;
  std::optional<ResizeRecord> record;

  // Both leave out plain init containers, which cannot be resized.
  PodSizes wished() const;
  PodSizes in_force() const;
  // Whether the status shows all that the spec wishes.
  bool has_settled() const { return unfinished.empty() && wished() == in_force(); }
  bool is_running() const;
  int restarts() const;
};

// Of a pod's template. Empty for a bare pod.
const std::string& revision_of(const Meta& pod);

LivePod read_live_pod(const Doc& object);

// Why the controller is not done with rolling out its template. Empty if it is.
std::string unfinished_rollout(const Doc& workload);

}  // namespace snug
