#include "sources/edit/patcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "kube/injectors.h"

namespace snug {
namespace {

// A number stays a number, unless that would put a fraction where there was none: some custom
// resources take only whole numbers and strings.
Doc quantity_like(const Doc* old, Resource which, std::int64_t amount) {
  const std::string text = quantity_of(which, amount);
  if (old == nullptr || old->type() != Doc::Type::kNumber) return text;
  if (is_digits(text)) return {Doc::Type::kNumber, text};
  if (which == Resource::kMemory || !contains(old->text(), ".")) return text;
  return {Doc::Type::kNumber, fmt::format("{}", static_cast<double>(amount) / kCore)};
}

Error no_place(const Doc& object, const ResourcesChange& change) {
  return {printable(fmt::format("this {} has no field for the resources of {}",
                                object["kind"].text(), change.container)),
          change.injected ? "Set them where the container is added to the pod"
                          : "Edit the object that holds the container"};
}

// The container's own entry in a pod spec, if it has one.
std::optional<Path> entry_in(const Doc& object, const Path& spec, const std::string& name,
                             const std::string& unnamed_container) {
  for (const Role role : {Role::kApp, Role::kInit}) {
    Path named = spec + container_path(role, name);
    if (find_at(object, named) != nullptr) return named;
  }
  Path first = spec + Path{{"containers"}, {.index = 0}};
  const Doc* only = find_at(object, first);
  if (name == unnamed_container && only != nullptr && (*only)["name"].text().empty()) return first;
  return std::nullopt;
}

// An entry in `containers` is merged over the operator's own field, so a value is edited in the
// entry if that sets it, and is removed from both.
std::vector<Edit> block_edits(const Doc& object, const Path& block,
                              const std::optional<Path>& entry, const ResourcesChange& change) {
  std::vector<Edit> edits;
  for (Edit edit : resource_edits(object, block, change.written, change.after)) {
    const Path value(edit.path.end() - 2, edit.path.end());
    const Path above = entry.value_or(Path{}) + path_of("resources") + value;
    if (entry && find_at(object, above) != nullptr) {
      if (!edit.value) edits.push_back(edit);
      edit.path = above;
    }
    edits.push_back(std::move(edit));
  }
  return edits;
}

// For a container that the operator adds with defaults of its own, which an entry is merged over.
std::vector<Edit> override_edits(const Doc& object, const Path& spec,
                                 const ResourcesChange& change) {
  for (const Resource which : kResources) {
    if (change.before.limits[which] && !change.after.limits[which]) {
      throw Error(fmt::format("the operator gives {} its {} limit", printable(change.container),
                              name_of(which)),
                  "Remove it in the operator's own flags");
    }
  }
  const Path entry = spec + container_path(change.role, change.container);
  return resource_edits(object, entry + path_of("resources"), {}, change.after);
}

std::optional<Doc> no_limit(const Injector& injector, Resource which, bool is_annotated,
                            const ResourcesChange& change) {
  if (injector.no_limit == Injector::NoLimit::kEmptyText) return Doc("");
  if (injector.no_limit == Injector::NoLimit::kLeaveOut || is_annotated ||
      !change.before.limits[which])
    return std::nullopt;
  throw Error(fmt::format("no annotation takes away the {} limit that {} gives {}", name_of(which),
                          injector.name, change.container),
              fmt::format("Remove it in {}'s own settings", injector.name));
}

std::vector<Edit> annotation_edits(const Doc& object, const Path& annotations,
                                   const Injector& injector, const ResourcesChange& change) {
  std::vector<Edit> edits;
  for (const auto [which, is_limit] : kValueNames) {
    const std::string key((is_limit ? injector.limits : injector.requests)[which]);
    const Amount amount = change.after[{which, is_limit}];
    Edit edit{annotations + Path{{key}}};
    const Doc* old = find_at(object, edit.path);
    if (amount && old != nullptr && parse_amount(which, old->text()) == amount) continue;
    if (amount) edit.value = quantity_of(which, *amount);
    if (!amount && is_limit) edit.value = no_limit(injector, which, old != nullptr, change);
    edits.push_back(std::move(edit));
  }
  return edits;
}

std::vector<Edit> injected_edits(const Doc& object, const WorkloadKind& kind,
                                 const Injector& injector, const Change& whole) {
  const ResourcesChange& change = *whole.resources;
  if (change.container != injector.container && whole.workload != nullptr &&
      whole.workload->spec.find(injector.container) != nullptr) {
    throw Error(fmt::format("{} sizes {} by the annotations of {}", injector.name, change.container,
                            injector.container),
                "It follows that container");
  }
  const std::string metadata = !kind.template_path.empty() ? kind.template_path + ".metadata"
                               : kind.kind == "Pod"        ? "metadata"
                               : kind.group == "monitoring.coreos.com" ? "spec.podMetadata"
                                                                       : "";
  if (metadata.empty()) throw no_place(object, change);
  return annotation_edits(object, path_of(metadata + ".annotations"), injector, change);
}

std::vector<Edit> container_edits(const Doc& object, const Change& whole,
                                  std::span<const WorkloadKind> declared_kinds) {
  const ResourcesChange& change = *whole.resources;
  static const WorkloadKind kPod{.kind = "Pod", .pod_spec_path = "spec"};
  const std::string& name = object["kind"].text();
  const WorkloadKind* kind =
      name == "Pod"
          ? &kPod
          : find_workload_kind(name, group_of(object["apiVersion"].text()), declared_kinds);
  if (kind == nullptr) throw no_place(object, change);

  const Path spec = pod_spec_path(*kind);
  const std::optional<Path> entry =
      entry_in(object, spec, change.container, kind->unnamed_container);
  const auto block = std::ranges::find(kind->blocks, change.container, &ResourcesBlock::container);
  if (block != kind->blocks.end()) return block_edits(object, path_of(block->path), entry, change);
  if (change.injected && has(kind->operator_containers, change.container)) {
    return override_edits(object, spec, change);
  }
  if (const Injector* injector = injector_of(change.container); change.injected && injector) {
    return injected_edits(object, *kind, *injector, whole);
  }
  if (!entry && has(kind->operator_containers, change.container)) {
    throw Error(fmt::format("the operator adds {} and sizes it", change.container),
                fmt::format("Set that in the operator's own flags, or name the {} with -f", name));
  }
  if (!entry) throw no_place(object, change);
  return resource_edits(object, *entry + path_of("resources"),
                        change.injected ? Resources{} : change.written, change.after);
}

}  // namespace

void refuse_variable(const Meta& object, const Doc& written) {
  if (object.bundle == source_of(object.bundle) || !contains(written.text(), "${")) return;
  throw Error(fmt::format("it is the variable {}", excerpt(written.text())),
              "Change that where it is set");
}

Path pod_spec_path(const WorkloadKind& kind) {
  return path_of(kind.template_path.empty() ? kind.pod_spec_path : kind.template_path + ".spec");
}

std::vector<Edit> resource_edits(const Doc& doc, const Path& block, const Resources& written,
                                 const Resources& wanted) {
  std::vector<Edit> edits;
  for (const ValueName value : kValueNames) {
    const Amount amount = wanted[value];
    if (amount == written[value]) continue;
    Edit edit{.path = block + path_of(value), .drops_empty_parent = !amount};
    if (amount) edit.value = quantity_like(find_at(doc, edit.path), value.resource, *amount);
    edits.push_back(std::move(edit));
  }
  // Removals go last, so that a map that gains a value is not dropped on the way.
  std::ranges::stable_partition(edits, [](const Edit& edit) { return edit.value.has_value(); });
  return edits;
}

std::vector<Edit> object_edits(const Doc& object, const Change& change,
                               std::span<const WorkloadKind> declared_kinds) {
  std::vector<Edit> edits;
  if (change.resources) edits = container_edits(object, change, declared_kinds);
  edits.insert(edits.end(), change.edits.begin(), change.edits.end());
  return edits;
}

}  // namespace snug
