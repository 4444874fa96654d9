#include "sources/read/parsed_input.h"

#include <algorithm>
#include <iterator>

#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/read/placeholder_images.h"
#include "sources/read/refusals.h"

namespace snug {
namespace {

bool is_template(const Doc& document) {
  return contains(document["metadata"]["name"].text(), "{{") &&
         find_key(document, "containers") != nullptr;
}

// A chart writes out the namespace that it is given, so there only another one is its own choice.
bool is_unplaced(const Doc& document, const ObjectContext& context) {
  const std::string& ns = document["metadata"]["namespace"].text();
  if (!document["spec"]["targetNamespace"].is_null() || document["spec"]["destination"].is_map()) {
    return false;
  }
  const bool is_given = ns == context.ns && !context.rendered_as.empty();
  return (ns.empty() || is_given) && !is_release_bundle(context.bundle);
}

}  // namespace

void ParsedInput::add(const Doc& document, const ObjectContext& context) {
  const std::string& kind = document["kind"].text();
  const bool has_version = document["apiVersion"].is_scalar();
  const Refusals refusals{document, context, warnings};
  if (kind.empty() && has_version && find_key(document["spec"], "containers") != nullptr) {
    refusals.refuse(document, "this object has no kind. Add one.");
  }
  if (kind.empty() || !(has_version || document["metadata"].is_map())) return;
  std::ranges::move(read_releases(document, context), std::back_inserter(releases));
  if (serves_releases(document)) release_helpers.push_back({document, meta_in(document, context)});
  if (is_template(document)) {
    return refusals.refuse(document["metadata"]["name"],
                           "this looks like a template, not YAML. Render it first.");
  }
  ++objects;
  if (is_unplaced(document, context)) {
    doubts.unplaced.insert({context.ns, document["metadata"]["name"].text(), kind});
  }

  const std::size_t controllers = inventory.controllers.size();
  const std::size_t pods = inventory.pods.size();
  add_object(inventory, document, context);
  if (inventory.controllers.size() > controllers) {
    Controller& added = inventory.controllers.back();
    if (added.pod_template && added.pod_template->spec.containers.empty()) added.pod_template = {};
    forget_placeholder_images(document, added);
    if (added.pod_template) {
      refusals.check_workload(added.meta, added.pod_template->spec);
    } else if (added.template_from.empty()) {
      refusals.report_no_containers(added.meta);
    }
  } else if (inventory.pods.size() == pods) {
    refusals.check_other();
  } else if (const Pod& pod = inventory.pods.back(); pod.spec->containers.empty()) {
    refusals.report_no_containers(pod.meta);
    inventory.pods.pop_back();
  } else {
    refusals.check_workload(pod.meta, *pod.spec);
  }
}

void ParsedInput::absorb(ParsedInput other) {
  inventory.absorb(std::move(other.inventory));
  warnings.absorb(other.warnings);
  objects += other.objects;
  doubts.unplaced.merge(other.doubts.unplaced);
  doubts.holds.merge(other.doubts.holds);
  std::ranges::move(other.releases, std::back_inserter(releases));
  std::ranges::move(other.release_helpers, std::back_inserter(release_helpers));
}

ObjectContext context_for(const std::string& path, const ManifestOptions& options) {
  return {.ns = options.ns,
          .file = name_of_file(path),
          .bundle = options.bundle.empty() ? real_path(path) : options.bundle,
          .declared_kinds = options.declared_kinds};
}

}  // namespace snug
