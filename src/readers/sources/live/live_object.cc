#include "sources/live/live_object.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kube/placement.h"
#include "sources/edit/object_edits.h"

namespace snug {
namespace {

std::string autoscaler_group(std::string_view kind) {
  return is_one_of(kind, {"VerticalPodAutoscaler", "Hvpa"}) ? "autoscaling.k8s.io"
         : kind == "ScaledObject"                           ? "keda.sh"
                                                            : "";
}

Doc with_pod_spec(Doc outline, const Path& place, const PodSpec& spec) {
  if (!spec.placement.anti_affinity.empty()) {
    const Path terms = path_of(fmt::format("affinity.podAntiAffinity.{}", kRequiredKey));
    outline = edited(outline, {place + terms, Doc::list()});
  }
  for (const Container& container : spec.containers) {
    const Path entry =
        place + Path{{container.role == Role::kApp ? "containers" : "initContainers"},
                     {.key = "name", .item = container.name}};
    outline = edited(outline, {entry, Doc::map({{"name", container.name}})});
    outline = with_edits(
        outline, resource_edits(outline, entry + path_of("resources"), {}, container.resources));
  }
  return outline;
}

Doc with_policies(Doc outline, const Vpa& vpa) {
  const Path spec = path_of(vpa.spec_path());
  outline = edited(outline, {spec, Doc::map()});
  for (const VpaContainerPolicy& policy : vpa.policies) {
    outline = edited(outline, {spec + path_of("resourcePolicy.containerPolicies") +
                                   Path{{.key = "containerName", .item = policy.container}},
                               Doc::map({{"containerName", policy.container}})});
  }
  return outline;
}

void refuse_if_futile(const Change& change) {
  if (change.workload == nullptr || (!change.resources && change.object->kind != "Deployment"))
    return;
  const Owner& owner = change.workload->owner;
  if (!change.addon_edits.empty()) {
    throw Error("EKS puts back a patch of its add-on",
                "Give --addon-config the output of 'aws eks describe-addon'");
  }
  if (!owner.changeable || (owner.name == kEksOwner && !owner.claimed)) {
    throw Error(fmt::format("{} would put back a patch", printable(owner.name)),
                "'snug owners' says what can be done");
  }
  if (is_one_of(change.object->kind, {"Pod", "Job"})) {
    throw Error(fmt::format("the resources of a {} cannot be patched", change.object->kind),
                "Name its manifest with -f, and create it anew");
  }
}

}  // namespace

LiveObject live_object_for(const Change& change, const PatchInput& input) {
  const Meta& meta = *change.object;
  const auto kind_named = [&](const std::string& name) {
    return find_workload_kind(name, "", input.sources.declared_kinds);
  };
  Reference target{meta.kind, meta.name};
  if (change.resources && change.workload->owner.manager == Manager::kOperator) {
    const Reference& resource = change.workload->owner.resource;
    if (kind_named(resource.kind) != nullptr) target = resource;
    if (kind_named(resource.kind) == nullptr && !change.workload->owner.claimed) {
      throw Error(printable(fmt::format("the operator of {} would put back a patch",
                                        change.workload->owner.name)),
                  "Set the resources there, or declare that kind under 'kinds' in the policy");
    }
  }
  if (target.kind == meta.kind) refuse_if_futile(change);

  const WorkloadKind* kind = kind_named(target.kind);
  LiveObject object{.ns = meta.ns,
                    .kind = target.kind,
                    .group = autoscaler_group(target.kind),
                    .name = target.name,
                    .outline = Doc::map({{"kind", target.kind}, {"spec", Doc::map()}})};
  object.is_custom = !object.group.empty();
  for (const Vpa& vpa : input.state.inventory().vpas) {
    if (&vpa.meta == &meta) object.outline = with_policies(object.outline, vpa);
  }
  if (kind == nullptr) return object;
  // The server fills these in.
  if (target.kind == "Deployment")
    set_path(object.outline, "spec.strategy.rollingUpdate", Doc::map());
  object.is_custom = kind->group.empty() || contains(kind->group, ".");
  if (object.is_custom) object.group = kind->group;
  object.is_operated = !kind->blocks.empty() || target.kind != meta.kind;
  if (!object.is_operated && change.workload->pod_template != nullptr) {
    object.outline =
        with_pod_spec(object.outline, pod_spec_path(*kind), change.workload->pod_template->spec);
  }
  return object;
}

}  // namespace snug
