#include "kube/live_pod.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

LiveContainer read_live_container(const Doc& spec, Role role, const Doc& statuses) {
  LiveContainer made{spec["name"].text(), role, read_resources(spec["resources"])};
  for (const Doc& policy : spec["resizePolicy"]) {
    for (const Resource which : kResources) {
      if (policy["resourceName"].text() != key_of(which)) continue;
      made.restarts_on_resize[which] = policy["restartPolicy"].text() != "NotRequired";
    }
  }
  for (const Doc& status : statuses) {
    if (status["name"].text() != made.name) continue;
    if (status["resources"].is_map()) made.in_force = read_resources(status["resources"]);
    made.is_running = status.at_path("state.running").is_map();
    made.restarts = to_count(status["restartCount"].integer().value_or(0));
    const Doc& now = status.at_path("state.terminated");
    const Doc& end = now.is_map() ? now : status.at_path("lastState.terminated");
    made.was_oom_killed = end["reason"].text() == "OOMKilled";
    made.ended_at = time_in(end["finishedAt"]);
  }
  return made;
}

}  // namespace

PodSizes LivePod::wished() const {
  PodSizes sizes;
  for (const LiveContainer& one : containers) {
    if (one.role != Role::kInit) sizes[one.name] = one.wished;
  }
  return sizes;
}

PodSizes LivePod::in_force() const {
  PodSizes sizes;
  for (const LiveContainer& one : containers) {
    if (one.role == Role::kInit || !one.in_force) continue;
    Resources& own = sizes[one.name];
    for (const ValueName value : kValueNames) {
      // A container's status can show the pod's limit as its own, or leave out a zero.
      const Amount& wish = one.wished[value];
      own[value] = wish > 0 && (*one.in_force)[value] ? (*one.in_force)[value] : wish;
    }
  }
  return sizes;
}

bool LivePod::is_running() const {
  return !is_deleting && !has_failed && std::ranges::all_of(containers, [](const auto& one) {
    return one.role == Role::kInit || one.is_running;
  });
}

int LivePod::restarts() const {
  std::int64_t sum = 0;
  for (const LiveContainer& one : containers) sum += one.restarts;
  return to_count(sum);
}

const std::string& revision_of(const Meta& pod) {
  for (const char* label : {"pod-template-hash", "rollouts-pod-template-hash"}) {
    if (const std::string* hash = pod.labels.find(label)) return *hash;
  }
  return pod.labels["controller-revision-hash"];
}

LivePod read_live_pod(const Doc& object) {
  const Doc& metadata = object["metadata"];
  const Doc& spec = object["spec"];
  const Doc& status = object["status"];
  LivePod pod{.meta = read_meta(metadata),
              .uid = metadata["uid"].text(),
              .resource_version = metadata["resourceVersion"].text(),
              .node = spec["nodeName"].text(),
              .is_deleting = !metadata["deletionTimestamp"].is_null(),
              .has_failed = is_one_of(status["phase"].text(), {"Failed", "Succeeded"}),
              .is_windows = spec.at_path("os.name").text() == "windows" ||
                            spec["nodeSelector"]["kubernetes.io/os"].text() == "windows",
              .has_pod_level_resources = read_resources(spec["resources"]) != Resources{}};
  pod.record = resize_record_of(pod.meta);
  for (const Doc& one : spec["initContainers"]) {
    const Role role = one["restartPolicy"].text() == "Always" ? Role::kSidecar : Role::kInit;
    pod.containers.push_back(read_live_container(one, role, status["initContainerStatuses"]));
  }
  for (const Doc& one : spec["containers"]) {
    pod.containers.push_back(read_live_container(one, Role::kApp, status["containerStatuses"]));
  }
  for (const Doc& condition : status["conditions"]) {
    const std::string& type = condition["type"].text();
    const bool holds = condition["status"].text() == "True";
    if (type == "Ready") {
      pod.is_ready = holds;
      pod.ready_since = time_in(condition["lastTransitionTime"]);
    } else if (holds && is_one_of(type, {"PodResizePending", "PodResizeInProgress"})) {
      const std::string& reason = condition["reason"].text();
      const std::string& message = condition["message"].text();
      pod.unfinished = (reason.empty() ? "in progress" : excerpt(reason)) +
                       (message.empty() ? "" : ": " + excerpt(message));
    }
  }
  return pod;
}

std::string unfinished_rollout(const Doc& workload) {
  const Doc& status = workload["status"];
  const auto number = [&](const char* key) { return status[key].integer().value_or(0); };
  const std::string& kind = workload["kind"].text();
  if (!is_one_of(kind, {"Deployment", "StatefulSet", "DaemonSet", "Rollout"})) return "";
  // A Rollout writes this as a string.
  if (parse_integer(status["observedGeneration"].text()).value_or(0) <
      workload.at_path("metadata.generation").integer()) {
    return "its controller has not yet seen its latest change";
  }
  const bool has_old_pods =
      kind == "DaemonSet" ? number("updatedNumberScheduled") < number("currentNumberScheduled")
                          : number("updatedReplicas") < number("replicas");
  return has_old_pods ? "some of its pods are of an older template" : "";
}

}  // namespace snug
