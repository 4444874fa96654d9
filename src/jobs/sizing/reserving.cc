#include "sizing/reserving.h"

#include <algorithm>
#include <vector>

#include "kube/admitted_pod.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

Total requests_of(const Resources& resources) {
  return {resources.requests.cpu.value_or(0), resources.requests.memory.value_or(0)};
}

// `spec` is admitted, and has the container.
Total share_of_pod(const PodSpec& spec, const std::string& name) {
  Total share = requests_of(spec.find(name)->resources);
  const auto first = std::ranges::find(spec.containers, Role::kApp, &Container::role);
  if (first == spec.containers.end() || first->name != name) return share;
  for (const Resource which : kResources) {
    if (!spec.pod_level.requests[which]) continue;
    share[which] = *spec.pod_level.requests[which];
    for (const Container& other : spec.containers) {
      if (other.role == Role::kInit || other.name == name) continue;
      share[which] -= requests_of(other.resources)[which];
    }
  }
  return share;
}

Total reserved_in(const Pod& pod, const Workload& workload, const std::string& name) {
  if (pod.spec->pod_level != Resources{}) return share_of_pod(admitted_spec(pod, workload), name);
  return requests_of(admitted(pod.spec->find(name)->resources, ranges_ahead_of(pod, workload)));
}

// Newest first.
std::vector<const Pod*> pods_with(const std::string& name, const Workload& workload,
                                  const ClusterState& state) {
  const std::string& pool = state.scope().pool;
  std::vector<const Pod*> pods = workload.pods;
  std::erase_if(pods, [&](const Pod* pod) {
    if (!pod->is_active() || pod->spec->find(name) == nullptr) return true;
    const Node* node = pool.empty() ? nullptr : state.node_named(pod->node);
    return !pool.empty() && (node == nullptr || node->pool() != pool);
  });
  return pods;
}

}  // namespace

Reserving count_reserving(const ClusterState& state, const Workload& workload,
                          const WorkloadContainer& own) {
  if (own.container.role == Role::kInit) return {};
  const std::string& name = own.container.name;
  const std::vector<const Pod*> pods = pods_with(name, workload, state);
  const int running = static_cast<int>(pods.size());
  const int copies = state.scope().pool.empty() && !workload.is_batch ? own.replicas : running;

  const Total current = requests_of(own.container.resources);
  Total together;
  // The old pods of a rolling update that are beyond the count are about to go.
  const int seen = std::min(copies, running);
  for (int at = 0; at < seen; ++at) add_copies(together, reserved_in(*pods[at], workload, name));
  const bool is_in_pod = workload.spec.find(name) != nullptr;
  add_copies(together, is_in_pod ? share_of_pod(workload.spec, name) : current, copies - seen);

  Total alike;
  add_copies(alike, current, copies);
  return {copies, together != alike ? std::optional(together) : std::nullopt};
}

}  // namespace snug
