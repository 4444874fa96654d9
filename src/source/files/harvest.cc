#include "source/files/harvest.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.h"
#include "base/text.h"
#include "source/files/paths.h"

namespace snug {
namespace {

std::string place_of(const Doc& part, const ObjectContext& context) {
  const Origin origin = context.origin_of(part);
  return printable(origin.file) + (origin.line > 0 ? fmt::format(":{}", origin.line) : "");
}

const Doc* find_containers(const Doc& doc) {
  if (doc.key() == "containers" && !doc.is_null()) return &doc;
  for (const Doc& child : doc) {
    if (const Doc* found = find_containers(child)) return found;
  }
  return nullptr;
}

void report_no_containers(const Doc& object, const Meta& meta, const ObjectContext& context,
                          Warnings& warnings) {
  const std::string subject = fmt::format("the {} '{}'", excerpt(meta.kind), excerpt(meta.name));
  if (const Doc* stray = find_containers(object)) {
    warnings.add_failure(fmt::format(
        "{}: {} was not read, because its containers are not a list of them in a pod spec. Check "
        "the indentation and the dashes.",
        place_of(*stray, context), subject));
  } else {
    warnings.add(fmt::format("{}: {} has no containers, so it is left out.",
                             place_of(object, context), subject));
  }
}

}  // namespace

void Harvest::add(const Doc& document, const ObjectContext& context) {
  const std::string& kind = document["kind"].text();
  const bool has_version = document["apiVersion"].is_scalar();
  if (kind.empty() && has_version && find_containers(document["spec"]) != nullptr) {
    warnings.add_failure(place_of(document, context) + ": this object has no kind. Add one.");
  }
  if (kind.empty() || !(has_version || document["metadata"].is_map())) return;
  const Doc& name = document["metadata"]["name"];
  if (contains(name.text(), "{{") && find_containers(document) != nullptr) {
    return warnings.add_failure(place_of(name, context) +
                                ": this looks like a template, not YAML. Render it first.");
  }
  ++objects;

  const std::size_t controllers = inventory.controllers.size();
  const std::size_t pods = inventory.pods.size();
  add_object(inventory, document, context);
  if (inventory.controllers.size() > controllers) {
    Controller& added = inventory.controllers.back();
    if (added.pod_template && added.pod_template->spec.containers.empty()) added.pod_template = {};
    if (!added.pod_template && added.template_from.empty()) {
      report_no_containers(document, added.meta, context, warnings);
    }
  } else if (inventory.pods.size() > pods && inventory.pods.back().spec->containers.empty()) {
    report_no_containers(document, inventory.pods.back().meta, context, warnings);
    inventory.pods.pop_back();
  }
}

void Harvest::absorb(Harvest other) {
  inventory.absorb(std::move(other.inventory));
  warnings.absorb(other.warnings);
  objects += other.objects;
}

ObjectContext context_for(const std::string& path, const ManifestOptions& options) {
  return {.ns = options.ns,
          .file = name_of_file(path),
          .bundle = real_path(path),
          .declared_kinds = options.declared_kinds};
}

}  // namespace snug
