#include "sources/read/parsed_input.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include "base/doc.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/controller.h"
#include "kube/object_context.h"
#include "kube/pod_spec.h"
#include "sources/graph/deployers.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"
#include "sources/read/object_checks.h"
#include "sources/read/unknown_kinds.h"

namespace snug {
namespace {

bool is_placeholder(std::string_view image) {
  if (image.find_first_of("${<%") != std::string_view::npos) return true;
  const std::string_view name = image.substr(image.rfind('/') + 1);
  if (!contains(name, ":")) return true;
  // "app:IMAGE_TAG", "app:placeholder", and a chart's empty tag.
  const std::string_view tag = name.substr(name.find(':') + 1);
  return tag.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == std::string_view::npos ||
         is_one_of(letters_of(tag), {"placeholder", "replaceme", "changeme"});
}

// An image with no tag, or with a variable in it, is filled in at deployment and names no version.
// A container of `pod` that has one under `node` gets the fingerprint of none.
void forget_placeholder_images(const Doc& node, PodSpec& pod) {
  for (const Doc& child : node) {
    if (!child.children().empty()) forget_placeholder_images(child, pod);
    if (std::string_view(child.key()) != "image" || !is_placeholder(child.text())) continue;
    for (Container& container : pod.containers) {
      if (container.image_fingerprint == fingerprint(child.text())) container.image_fingerprint = 0;
    }
  }
}

bool is_template(const Doc& document) {
  return contains(name_of_object(document), "{{") && find_key(document, "containers") != nullptr;
}

// A chart writes out the namespace that it is given, so there only another one is its own choice.
bool is_unplaced(const Doc& document, const ObjectContext& context) {
  const std::string& ns = namespace_of(document);
  if (!document["spec"]["targetNamespace"].is_null() || document["spec"]["destination"].is_map()) {
    return false;
  }
  const bool is_given = ns == context.ns && !context.rendered_as.empty();
  return (ns.empty() || is_given) && !is_release_bundle(context.bundle);
}

}  // namespace

void ParsedInput::add(const Doc& document, const SourceContext& context) {
  const std::string& kind = document["kind"].text();
  const bool has_version = document["apiVersion"].is_scalar();
  const ObjectChecker checker{document, context, warnings};
  if (kind.empty() && has_version && find_key(document["spec"], "containers") != nullptr) {
    checker.refuse(document, "this object has no kind. Add one.");
  }
  if (kind.empty() || !(has_version || document["metadata"].is_map())) return;
  if (is_deployer(document)) {
    deployers.push_back({document, context, meta_in(document, context)});
  } else if (context.keeps_objects) {
    const std::string& ns = namespace_of(document);
    kept.push_back(
        {context.bundle, ns.empty() ? context.ns : ns, std::make_shared<const Doc>(document)});
  }
  std::ranges::move(references_in(document, context), std::back_inserter(references));
  if (is_template(document)) {
    return checker.refuse(document["metadata"]["name"],
                          "this looks like a template, not YAML. Render it first.");
  }
  ++objects;
  if (is_unplaced(document, context)) {
    unknowns.unplaced.insert({context.ns, name_of_object(document), kind});
  }

  const std::size_t controllers = inventory.controllers.size();
  const std::size_t pods = inventory.pods.size();
  add_object(inventory, document, context);
  if (inventory.controllers.size() > controllers) {
    Controller& added = inventory.controllers.edit_last();
    if (added.pod_template && added.pod_template->spec.containers.empty()) added.pod_template = {};
    if (added.pod_template) {
      if (!added.meta.is_stored()) forget_placeholder_images(document, added.pod_template->spec);
      checker.check_workload(added.meta, added.pod_template->spec);
    } else if (added.template_from.empty()) {
      checker.report_no_containers(added.meta);
    }
  } else if (inventory.pods.size() == pods) {
    checker.check_other();
    if (auto unread = pods_in_unknown_kind(document, context)) parts.push_back(std::move(*unread));
  } else if (const Pod& pod = inventory.pods.back(); pod.spec->containers.empty()) {
    checker.report_no_containers(pod.meta);
    inventory.pods.pop_back();
  } else {
    checker.check_workload(pod.meta, *pod.spec);
  }
}

void ParsedInput::absorb(ParsedInput other) {
  inventory.absorb(std::move(other.inventory));
  warnings.absorb(other.warnings);
  objects += other.objects;
  unknowns.unplaced.merge(other.unknowns.unplaced);
  unknowns.holds.merge(other.unknowns.holds);
  const auto append = [&](auto member) {
    std::ranges::move(other.*member, std::back_inserter(this->*member));
  };
  append(&ParsedInput::deployers);
  append(&ParsedInput::references);
  append(&ParsedInput::releases);
  append(&ParsedInput::addons);
  append(&ParsedInput::parts);
  append(&ParsedInput::kept);
  record.fall_to(other.record.status, other.record.reason, other.record.next_step);
  record.is_broken = record.is_broken || other.record.is_broken;
  files.merge(other.files);
  kustomizations.merge(other.kustomizations);
  is_generated = is_generated || other.is_generated;
}

void ParsedInput::hold_cuts(const std::string& label, const std::string& reason) {
  for (const Controller& one : inventory.controllers) {
    for (const Resource which : kResources) {
      unknowns.holds.emplace(key_of(one.meta), Hold{which, label, reason});
    }
  }
}

bool is_left_out(const Doc& object, const std::string& file, const ManifestOptions& options) {
  return !options.excludes.empty() && !file.empty() && is_excluded(file, options) &&
         (is_deployer(object) || find_key(object, "containers") != nullptr);
}

}  // namespace snug
