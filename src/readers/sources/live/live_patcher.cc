#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "kube/placement.h"
#include "sources/edit/patcher.h"
#include "sources/edit/patches.h"

namespace snug {
namespace {

// The object in a cluster that takes a change.
struct LiveObject {
  std::string ns;
  std::string kind;
  std::string group;  // Empty for a built-in kind, and where it is unknown.
  std::string name;
  // As much of it as snug knows, from a snapshot too: its containers or its policies, in order.
  Doc outline;
  bool is_custom = false;
  bool is_operated = false;  // The order of its lists is unknown.
};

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
    const Path entry = place + container_path(container.role, container.name);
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

// Where an operator makes the workload, it is the operator's resource. Throws an Error if no patch
// would be taken, or none would last.
LiveObject live_object_for(const Change& change, const PatchInput& input) {
  const Meta& meta = *change.object;
  const auto kind_named = [&](const std::string& name) {
    return find_workload_kind(name, "", input.sources.declared_kinds);
  };
  Reference target{meta.kind, meta.name};
  if (change.resources && change.workload->owner.manager == Manager::kOperator) {
    const Owner& owner = change.workload->owner;
    if (kind_named(owner.resource.kind) != nullptr) {
      target = owner.resource;
    } else if (!owner.claimed) {
      throw Error(printable(fmt::format("the operator of {} would put back a patch", owner.name)),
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

struct PatchFile {
  LiveObject object;
  std::string type;  // As --type takes it.
  std::vector<Edit> edits;
};

// Only built-in kinds merge lists, and only by name. Any other merge would replace a list whole.
std::string type_for(const LiveObject& object, std::span<const Edit> edits) {
  const auto is_unmergeable = [&](const Step& step) {
    return step.index || (step.item && (object.is_custom || step.key != "name"));
  };
  for (const Edit& edit : edits) {
    if (std::ranges::any_of(edit.path, is_unmergeable)) return "json";
  }
  return object.is_custom ? "merge" : "strategic";
}

// A JSON patch that adds a map replaces any that is there, such as `limits` with only a GPU.
void refuse_if_blind(const LiveObject& object, const Change& change) {
  if (!change.resources) return;
  const ResourcesChange& wanted = *change.resources;
  const Container* container = change.workload->spec.find(wanted.container);
  const auto adds = [&](Amounts Resources::*map) {
    return wanted.written.*map == Amounts{} && wanted.after.*map != Amounts{};
  };
  if (object.is_operated || (container != nullptr && !container->other_requests.empty() &&
                             (adds(&Resources::requests) || adds(&Resources::limits)))) {
    throw Error(fmt::format("a patch of this {} could overwrite fields that snug has not read",
                            printable(object.kind)),
                "Name its manifest with -f");
  }
}

std::string file_name(const LiveObject& object, const std::string& type) {
  std::string name = lower(fmt::format("{}_{}_{}{}.yaml", object.ns, object.kind, object.name,
                                       type == "json" ? ".json-patch" : ""));
  std::ranges::replace(name, '/', '_');
  return name;
}

std::string command_for(const PatchFile& patch, const std::string& path, const PatchInput& input) {
  const auto option = [](std::string_view name, const std::string& value) {
    return value.empty() ? "" : fmt::format(" {} {}", name, shell_word(value));
  };
  const LiveObject& object = patch.object;
  const std::string resource =
      lower(object.kind) + (object.group.empty() ? "" : ".") + object.group;
  return "kubectl" + option("--kubeconfig", input.kubeconfig) +
         option("--context", input.state.context) + option("-n", object.ns) +
         option("patch", resource + "/" + object.name) + option("--type", patch.type) +
         option("--patch-file", path);
}

// Empty if nobody would undo a patch.
std::string caution_for(const Change& change) {
  const Owner owner = change.workload != nullptr && change.resources ? change.workload->owner
                                                                     : owner_of(*change.object);
  const char* manager = owner.manager == Manager::kHelm     ? "Helm's next upgrade"
                        : owner.manager == Manager::kArgoCd ? "Argo CD's next sync"
                        : owner.manager == Manager::kFlux   ? "Flux's next reconciliation"
                                                            : nullptr;
  if (manager == nullptr) return "";
  return fmt::format("{} of {} can undo this patch. Name the source with -f to edit that instead.",
                     manager, printable(owner.name));
}

// The server takes the order of a patch's containers for the order that they should have.
std::ptrdiff_t position_of(const Change& change) {
  if (!change.resources || change.workload->pod_template == nullptr) return 0;
  const std::vector<Container>& containers = change.workload->pod_template->spec.containers;
  return std::ranges::find(containers, change.resources->container, &Container::name) -
         containers.begin();
}

std::vector<ChangeOutcome> edit_live(std::span<const Change* const> changes,
                                     const PatchInput& input, Drafts& drafts) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < changes.size(); ++at) order.push_back(at);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return position_of(*changes[at]); });

  std::vector<ChangeOutcome> outcomes(changes.size());
  std::map<std::string, PatchFile> files;
  for (const std::size_t at : order) {
    const Change& change = *changes[at];
    try {
      const LiveObject object = live_object_for(change, input);
      const auto edits = object_edits(object.outline, change, input.sources.declared_kinds);
      const std::string type = type_for(object, edits);
      if (type == "json") refuse_if_blind(object, change);
      const std::string path = path_in(input.patch_folder, file_name(object, type));
      PatchFile& patch = files.try_emplace(path, PatchFile{object, type}).first->second;
      patch.edits.insert(patch.edits.end(), edits.begin(), edits.end());
      drafts.set_text(path, to_yaml(type == "json" ? json_patch(object.outline, patch.edits)
                                                   : merge_patch(patch.edits)));
      outcomes[at] = {.state = ChangeOutcome::State::kPatched,
                      .file = path,
                      .where = text_of(common_path(edits)),
                      .command = command_for(patch, path, input)};
      if (std::string caution = caution_for(change); !caution.empty()) {
        outcomes[at].notes.push_back(std::move(caution));
      }
    } catch (const Error& error) {
      outcomes[at] = left_because(error);
    }
  }
  return outcomes;
}

bool is_live_change(const Change& change, const PatchInput& input) {
  return input.sources.paths.empty() && change.object != nullptr;
}

}  // namespace

const SourceKind kLiveSource{.claims = is_live_change, .apply = edit_live};

}  // namespace snug
