#include "kube/controller.h"

#include <algorithm>

namespace snug {
namespace {

struct Layout {
  std::string_view kind;
  std::string_view template_path;
  std::string_view replicas_path;
  std::string_view completions_path;
};

constexpr Layout kLayouts[] = {
    {"Deployment", "spec.template", "spec.replicas"},
    {"ReplicaSet", "spec.template", "spec.replicas"},
    {"StatefulSet", "spec.template", "spec.replicas"},
    {"ReplicationController", "spec.template", "spec.replicas"},
    {"Rollout", "spec.template", "spec.replicas"},
    {"DaemonSet", "spec.template", "status.desiredNumberScheduled"},
    {"Job", "spec.template", "spec.parallelism", "spec.completions"},
    {"CronJob", "spec.jobTemplate.spec.template", "spec.jobTemplate.spec.parallelism",
     "spec.jobTemplate.spec.completions"},
};

}  // namespace

std::optional<Controller> read_controller(const Meta& meta, const Doc& object) {
  const auto* layout = std::ranges::find(kLayouts, meta.kind, &Layout::kind);
  if (layout == std::end(kLayouts)) return std::nullopt;

  const Doc& reference = object.at_path("spec.workloadRef");
  Controller controller{.meta = meta,
                        .template_from = {reference["kind"].text(), reference["name"].text()}};
  if (const auto replicas = object.at_path(layout->replicas_path).integer()) {
    const auto needed = object.at_path(layout->completions_path).integer().value_or(*replicas);
    controller.replicas =
        static_cast<int>(std::clamp<std::int64_t>(std::min(*replicas, needed), 0, kMaxCount));
  }
  const Doc& pod = object.at_path(layout->template_path);
  if (pod.at_path("spec.containers").is_list()) {
    Meta pod_meta = read_meta(pod["metadata"]);
    controller.pod_template = {std::move(pod_meta.labels), std::move(pod_meta.annotations),
                               read_pod_spec(pod["spec"])};
  }
  if (meta.kind == "Deployment") {
    controller.strategy = read_update_strategy(object.at_path("spec.strategy"));
  }
  if (controller.pod_template && !object.at_path("spec.volumeClaimTemplates").children().empty()) {
    controller.pod_template->spec.placement.claims_volumes = true;
  }
  // Each Deployment keeps ten retired ReplicaSets. They matter only for their names and resources.
  if (meta.kind == "ReplicaSet" && !meta.owner.empty() && controller.replicas == 0) {
    controller.meta = {.kind = meta.kind,
                       .ns = meta.ns,
                       .name = meta.name,
                       .owner = meta.owner,
                       .created = meta.created};
    if (auto& retired = controller.pod_template) {
      retired = PodTemplate{.spec = {.containers = std::move(retired->spec.containers)}};
    }
  }
  return controller;
}

}  // namespace snug
