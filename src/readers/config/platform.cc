#include "config/platform.h"

#include <fnmatch.h>

#include "base/text.h"

namespace snug {
namespace {

std::optional<Platform> by_markers(const Labels& labels, const Labels& annotations) {
  const std::string type = lower(annotations[kComputeType]);
  if (type == "ec2") return Platform::kNodes;
  if (type == "fargate" || labels.find("eks.amazonaws.com/fargate-profile") != nullptr ||
      annotations.find("CapacityProvisioned") != nullptr) {
    return Platform::kFargate;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Platform> platform_of(const Pod& pod, const ClusterState& state) {
  const Node* node = state.node_named(pod.node);
  if (node != nullptr ? node->is_fargate() : pod.node.starts_with("fargate-")) {
    return Platform::kFargate;
  }
  if (const auto marked = by_markers(pod.meta.labels, pod.meta.annotations)) return marked;
  if (pod.spec->placement.scheduler == "fargate-scheduler") return Platform::kFargate;
  return node != nullptr ? std::optional(Platform::kNodes) : std::nullopt;
}

std::optional<Platform> PlatformChoice::of_namespace(const std::string& ns) const {
  if (forced) return forced;
  std::optional<Platform> found = fallback;
  for (const auto& [glob, platform] : by_namespace) {
    if (glob == ns) return platform;
    if (fnmatch(glob.c_str(), ns.c_str(), 0) == 0) found = platform;
  }
  return found;
}

Platform platform_of(const Workload& workload, const ClusterState& state,
                     const PlatformChoice& choice) {
  if (is_one_of(workload.key.kind, {"DaemonSet", kStaticPod})) return Platform::kNodes;
  if (choice.forced) return *choice.forced;
  for (const Pod* pod : workload.pods) {
    if (!pod->is_active() && !workload.is_batch) continue;
    if (const auto seen = platform_of(*pod, state)) return *seen;
  }
  if (const PodTemplate* written = workload.pod_template) {
    if (const auto marked = by_markers(written->labels, written->annotations)) return *marked;
  }
  return choice.of_namespace(workload.key.ns).value_or(Platform::kNodes);
}

}  // namespace snug
