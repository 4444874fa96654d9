#include "kube/pod.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::array<std::string_view, 2> kStatusLists{"initContainerStatuses",
                                                       "containerStatuses"};

ContainerTrouble read_trouble(const Doc& status) {
  ContainerTrouble trouble{.container = status["name"].text(),
                           .restarts = static_cast<int>(std::clamp<std::int64_t>(
                               status["restartCount"].integer().value_or(0), 0, kMaxCount))};
  for (const std::string_view state : {"lastState", "state"}) {
    const Doc& end = status[state]["terminated"];
    if (end["reason"].text() == "OOMKilled") {
      trouble.oom_killed_at = parse_time(end["finishedAt"].text()).value_or(0);
    }
  }
  return trouble;
}

// During an in-place resize the node holds the larger of the old and the new request, and the old
// limit is still in force.
void apply_resize(const Doc& pod_status, PodSpec& spec) {
  const bool refused = std::ranges::any_of(pod_status["conditions"], [](const Doc& condition) {
    return condition["type"].text() == "PodResizePending" &&
           condition["reason"].text() == "Infeasible";
  });
  for (const std::string_view list : kStatusLists) {
    for (const Doc& status : pod_status[list]) {
      const auto container =
          std::ranges::find(spec.containers, status["name"].text(), &Container::name);
      if (container == spec.containers.end() || !status["resources"].is_map()) continue;
      const Resources running = read_resources(status["resources"]);
      const Amounts allocated = read_amounts(status["allocatedResources"]);
      for (const Resource which : kResources) {
        Amount& request = container->resources.requests[which];
        const Amount held = std::max(running.requests[which], allocated[which]);
        if (held) request = refused ? held : std::max(request, held);
        if (running.limits[which]) container->resources.limits[which] = running.limits[which];
      }
    }
  }
}

}  // namespace

Pod read_pod(Meta meta, const Doc& object, const Pod* previous, const ObjectContext& context) {
  const Doc& status = object["status"];
  PodSpec spec = read_pod_spec(object["spec"], context);
  find_stray_resources(object, "the Pod itself", context, spec.flaws);
  apply_resize(status, spec);
  // A DaemonSet pins each pod to its node, which would make every spec differ.
  if (meta.owner.kind == "DaemonSet") spec.placement.node_terms.clear();

  Pod pod{.meta = std::move(meta),
          .spec = previous != nullptr && *previous->spec == spec
                      ? previous->spec
                      : std::make_shared<const PodSpec>(std::move(spec)),
          .node = object.at_path("spec.nodeName").text(),
          .name_prefix = object.at_path("metadata.generateName").text(),
          .finished = is_one_of(status["phase"].text(), {"Succeeded", "Failed"}),
          .pending = status["phase"].text() == "Pending",
          .deleting = !object.at_path("metadata.deletionTimestamp").is_null()};
  pod.claims = read_claims(object["spec"], pod.meta.name);
  for (const std::string_view list : kStatusLists) {
    for (const Doc& entry : status[list]) {
      ContainerTrouble trouble = read_trouble(entry);
      if (trouble.restarts > 0 || trouble.oom_killed_at) pod.troubles.push_back(std::move(trouble));
    }
  }
  return pod;
}

}  // namespace snug
