#include "kube/controller.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "kube/runtimes/launch.h"

namespace snug {
namespace {

// The map that holds the last key of the path.
const Doc* parent_at(const Doc* object, std::string_view path) {
  const auto dot = path.rfind('.');
  return dot == std::string_view::npos ? object : &object->at_path(path.substr(0, dot));
}

// As a strategic merge does it, for all that a container's maps hold.
Doc patched(Doc base, const Doc& patch) {
  if (!base.is_map() || !patch.is_map()) return patch;
  for (const Doc& entry : patch) base.set(entry.key(), patched(base[entry.key()], entry));
  return base;
}

// Operators take a runtime's options in fields of their own, beside `resources`. As the words of a
// command line, "jvmOptions: {-Xmx: 2g}" is read like any other -Xmx.
void add_as_words(const Doc& fields, Doc& words) {
  for (const Doc& field : fields) {
    const bool is_anothers = !field["resources"].is_null() || !field["image"].is_null();
    if (is_anothers || is_one_of(field.key(), {"env", "envFrom", "containers", "initContainers"})) {
      continue;
    }
    if (!field.is_scalar()) {
      add_as_words(field, words);
      continue;
    }
    const Sizes sizes = find_sizes(field.key() + " " + field.text());
    for (const Mention& mention : sizes.mentions) {
      words.push(mention.spelling + " " + (mention.value.empty() ? "?" : mention.value));
    }
  }
}

Doc container_for(const ResourcesBlock& block, const Doc& object) {
  const Doc& resources = object.at_path(block.path);
  Doc container = Doc::map({{"name", block.container}, {"resources", resources}});
  const Doc& beside = *parent_at(&object, block.path);
  for (const char* key : {"envFrom", "volumeMounts"}) container.set(key, beside[key]);
  // A whole configuration file, as in MariaDB's myCnfConfigMapKeyRef.
  Doc variables = beside["env"].is_list() ? beside["env"] : Doc::list();
  for (const Doc& field : beside) {
    if (!field.key().ends_with("ConfigMapKeyRef")) continue;
    variables.push(
        Doc::map({{"name", field.key()}, {"valueFrom", Doc::map({{"configMapKeyRef", field}})}}));
  }
  container.set("env", std::move(variables));
  Doc words = Doc::list();
  add_as_words(beside, words);
  container.set("args", std::move(words));
  const Doc& place = resources.is_null() ? object : resources;
  container.set_line(place.line());
  container.set_patch(place.patch());
  return container;
}

// The pod spec that the operator will make, as far as the object tells.
Doc operator_pod_spec(const WorkloadKind& kind, const Doc& object) {
  std::vector<Doc> own;
  for (const ResourcesBlock& block : kind.blocks) {
    if (!block.optional || parent_at(&object, block.path)->is_map()) {
      own.push_back(container_for(block, object));
    }
  }
  const Doc& written = object.at_path(kind.pod_spec_path);
  Doc spec = Doc::map();
  for (const auto* key : {"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"}) {
    spec.set(key, written[key]);
  }
  spec.set("volumes", object["spec"]["volumes"]);
  for (const std::string_view list : {"containers", "initContainers"}) {
    std::vector<Doc> containers = std::exchange(own, {});
    for (const Doc& entry : written[list]) {
      const std::string& name = entry["name"].text();
      const auto target =
          std::ranges::find(containers, name, [](const Doc& one) { return one["name"].text(); });
      if (target != containers.end()) {
        *target = patched(*target, entry);
      } else if (entry["resources"].is_map() ||
                 (!entry["image"].is_null() && !has(kind.operator_containers, name))) {
        containers.push_back(entry);
      }
    }
    spec.set(list, Doc::list_of(containers));
  }
  return spec;
}

// Each map on the way from the object down to its template.
void find_strays_above(const WorkloadKind& kind, const Doc& object, const ObjectContext& context,
                       std::vector<Flaw>& flaws) {
  find_stray_resources(object.at_path(kind.template_path), "the pod template", context, flaws);
  // Another custom kind may well have a `resources` key of its own.
  if (contains(kind.group, ".") ? kind.kind != "Rollout" : kind.group.empty()) return;
  const Doc* map = &object;
  std::string place = "the " + kind.kind + " itself";
  for (const std::string_view key : split(kind.template_path, '.')) {
    find_stray_resources(*map, place, context, flaws);
    map = &(*map)[key];
    place = fmt::format("the {}'s `{}`", kind.kind, key);
  }
}

std::optional<PodTemplate> read_template(const WorkloadKind& kind, const Doc& object,
                                         const ObjectContext& context) {
  if (!kind.blocks.empty()) {
    return PodTemplate{.spec = read_pod_spec(operator_pod_spec(kind, object), context)};
  }
  const Doc& pod = object.at_path(kind.template_path);
  const Doc& spec = kind.template_path.empty() ? object.at_path(kind.pod_spec_path) : pod["spec"];
  if (!spec["containers"].is_list()) return std::nullopt;
  Meta meta = read_meta(pod["metadata"]);
  PodTemplate made{std::move(meta.labels), std::move(meta.annotations),
                   read_pod_spec(spec, context)};
  find_strays_above(kind, object, context, made.spec.flaws);
  for (Container& container : made.spec.containers) {
    if (container.name.empty()) container.name = kind.unnamed_container;
  }
  return made;
}

bool leaves_out_no_day(std::string_view schedule) {
  if (is_one_of(schedule, {"@hourly", "@daily", "@midnight"})) return true;
  std::vector<std::string_view> fields = split(schedule, ' ');
  std::erase(fields, "");
  return fields.size() >= 5 &&
         std::all_of(fields.end() - 3, fields.end(),
                     [](std::string_view field) { return field == "*" || field == "?"; });
}

}  // namespace

std::optional<Controller> read_controller(const Meta& meta, const Doc& object,
                                          const ObjectContext& context) {
  const WorkloadKind* layout =
      find_workload_kind(meta.kind, group_of(object["apiVersion"].text()), context.declared_kinds);
  if (layout == nullptr) return std::nullopt;

  Controller controller{.meta = meta,
                        .template_from = read_reference(object.at_path("spec.workloadRef"))};
  if (const auto replicas = object.at_path(layout->replicas_path).number()) {
    const double needed = object.at_path(layout->completions_path).number().value_or(*replicas);
    controller.replicas =
        static_cast<int>(std::clamp<double>(std::min(*replicas, needed), 0, kMaxCount));
  }
  controller.pod_template = read_template(*layout, object, context);
  if (meta.kind == "Deployment") {
    controller.strategy = read_update_strategy(object.at_path("spec.strategy"));
  }
  controller.runs_daily = leaves_out_no_day(object.at_path("spec.schedule").text());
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
      for (Container& container : retired->spec.containers) container.runtime = {};
    }
  }
  return controller;
}

}  // namespace snug
