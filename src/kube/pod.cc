#include "kube/pod.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::array<std::string_view, 2> kStatusLists{"initContainerStatuses",
                                                       "containerStatuses"};

constexpr int kManyRestarts = 5;

ContainerTrouble read_trouble(const Doc& status) {
  ContainerTrouble trouble{.container = status["name"].text(),
                           .restarts = to_count(status["restartCount"].integer().value_or(0))};
  for (const std::string_view state : {"lastState", "state"}) {
    const Doc& end = status[state]["terminated"];
    if (!end.is_map()) continue;
    trouble.last_start = time_in(end["startedAt"]);
    trouble.last_end = time_in(end["finishedAt"]);
    if (end["reason"].text() != "OOMKilled") continue;
    // Some kubelets repeat one run in both states.
    if (trouble.oom_killed_at != trouble.last_end) {
      trouble.earlier_oom_killed_at = std::exchange(trouble.oom_killed_at, trouble.last_end);
    }
    trouble.only_child_killed = end["exitCode"].integer() == 0;
  }
  trouble.backing_off = status.at_path("state.waiting.reason").text() == "CrashLoopBackOff";
  return trouble;
}

// `kubectl get` leaves out the managed fields, and a pod has a generation only since 1.33.
std::optional<Timestamp> last_resize(const Doc& metadata,
                                     const std::vector<ContainerTrouble>& troubles) {
  Timestamp last = 0;
  for (const Doc& entry : metadata["managedFields"]) {
    if (entry["subresource"].text() == "resize") last = std::max(last, time_in(entry["time"]));
  }
  const auto generation = metadata["generation"].integer();
  if (metadata["managedFields"].is_list() || generation == 1) return last;
  if (!generation) return std::nullopt;
  // Its spec changed at some time, which may be as late as its last kill.
  for (const ContainerTrouble& trouble : troubles) last = std::max(last, trouble.last_end);
  return last != 0 ? std::optional(last) : std::nullopt;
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

const ContainerTrouble& Pod::trouble_of(std::string_view container) const {
  static const ContainerTrouble none;
  const auto found = std::ranges::find(troubles, container, &ContainerTrouble::container);
  return found == troubles.end() ? none : *found;
}

bool is_crash_looping(const Pod& pod, const ContainerTrouble& trouble, Timestamp now) {
  const Seconds quiet = now - trouble.last_end;
  if (trouble.backing_off) return !pod.finished || quiet <= kDay;
  if (trouble.restarts < kManyRestarts || trouble.last_end == 0) return false;
  const bool ran_briefly = trouble.last_start == 0 || trouble.last_end - trouble.last_start < kHour;
  if (ran_briefly && quiet <= kHour) return true;
  // A slow loop: it restarts daily or more often, and the next restart is not long overdue.
  const Seconds mean_run = (trouble.last_end - pod.meta.created) / trouble.restarts;
  return mean_run <= kDay && quiet <= 2 * mean_run;
}

Pod read_pod(Meta meta, const Doc& object, const Pod* previous, const ObjectContext& context) {
  const Doc& status = object["status"];
  PodSpec spec = read_pod_spec(object["spec"], context);
  find_stray_resources(object, "the Pod itself", context, spec.flaws);
  apply_resize(status, spec);
  // A DaemonSet pins each pod to its node, which would make every spec differ.
  if (meta.owner.kind == "DaemonSet") spec.placement.node_terms.clear();

  if (previous != nullptr) meta.share_with(previous->meta);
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
  if (auto eviction = read_eviction_status(status, pod.meta.ns, pod.meta.name)) {
    pod.eviction.push_back(std::move(*eviction));
  }
  for (const std::string_view list : kStatusLists) {
    for (const Doc& entry : status[list]) {
      ContainerTrouble trouble = read_trouble(entry);
      if (trouble.restarts > 0 || trouble.oom_killed_at || trouble.backing_off) {
        pod.troubles.push_back(std::move(trouble));
      }
    }
  }
  pod.resized_at = last_resize(object["metadata"], pod.troubles);
  return pod;
}

// The annotation reads "LimitRanger plugin set: cpu, memory request for container app; ...".
bool filled_by_limit_range(const Pod& pod, const Container& container, ValueName value) {
  const std::string& note = pod.meta.annotations["kubernetes.io/limit-ranger"];
  if (note.empty()) return false;
  const std::string ending =
      fmt::format(" {} for {}container {}", value.noun(),
                  container.role == Role::kApp ? "" : "init ", container.name);
  return std::ranges::any_of(split(note, ';'), [&](std::string_view part) {
    return part.ends_with(ending) &&
           contains(part.substr(0, part.size() - ending.size()), key_of(value.resource));
  });
}

}  // namespace snug
