#include "sources/read/parsed_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string_view>

#include "base/doc.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/controller.h"
#include "kube/flaws.h"
#include "kube/object_context.h"
#include "kube/pod_spec.h"
#include "sources/graph/deployers.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"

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

std::string place_of(const Doc& part, const ObjectContext& context) {
  const Origin origin = context.origin_of(part);
  return printable(origin.file) + (origin.line > 0 ? fmt::format(":{}", origin.line) : "");
}

std::string subject_of(const Meta& meta) {
  return fmt::format("the {} '{}'", excerpt(meta.kind), excerpt(meta.name));
}

bool is_built_in(const Doc& object) {
  return !contains(group_of(object["apiVersion"].text()), ".");
}

// The kind that snug reads and that the object's own is a slip for, if any.
std::optional<std::string> meant_kind(const Doc& object) {
  static const std::vector<std::string> kinds{"CronJob",       "DaemonSet",
                                              "Deployment",    "HorizontalPodAutoscaler",
                                              "Job",           "LimitRange",
                                              "Pod",           "PodDisruptionBudget",
                                              "ReplicaSet",    "ReplicationController",
                                              "ResourceQuota", "Rollout",
                                              "ScaledJob",     "ScaledObject",
                                              "StatefulSet",   "VerticalPodAutoscaler"};
  const std::string& kind = object["kind"].text();
  const bool has_known_group =
      is_built_in(object) || is_one_of(group_of(object["apiVersion"].text()),
                                       {"argoproj.io", "autoscaling.k8s.io", "keda.sh"});
  if (!has_known_group || has(kinds, kind)) return std::nullopt;
  if (find_key(object["spec"], "containers") != nullptr) return closest(kind, kinds);
  for (const std::string& known : kinds) {
    if (known.size() == kind.size() && lower(known) == lower(kind)) return known;
  }
  return std::nullopt;
}

// Init containers that are misspelt, no list, or not beside `containers`.
const Doc* stray_init_containers(const Doc& map) {
  for (const Doc& entry : map) {
    if (entry.children().empty() || entry.key() == "containers") continue;
    const std::string& key = entry.key();
    if (key == "initContainers" && entry.is_list() && map["containers"].is_list()) continue;
    if (is_one_of(lower(key),
                  {"initcontainers", "initcontainer", "init_containers", "init-containers"})) {
      return &entry;
    }
    if (const Doc* found = stray_init_containers(entry)) return found;
  }
  return nullptr;
}

// Reports the mistakes in a file's object that would leave a part of it unchecked.
struct ObjectChecker {
  const Doc& object;
  const ObjectContext& context;
  Warnings& warnings;

  void refuse(const Doc& part, const std::string& message) const {
    warnings.add_failure(place_of(part, context) + ": " + message);
  }

  void report_no_containers(const Meta& meta) const {
    const Doc* stray = find_key(object, "containers");
    if (stray == nullptr) stray = find_key(object.at_path("spec.template.spec"), "image");
    if (stray == nullptr && is_built_in(object)) stray = find_key(object["spec"], "image");
    if (stray != nullptr) {
      return refuse(*stray, subject_of(meta) +
                                " was not read, because its containers are not a list of them in a "
                                "pod spec. Check the spelling, the indentation and the dashes.");
    }
    warnings.add(fmt::format("{}: {} has no containers, so it is left out.",
                             place_of(object, context), subject_of(meta)));
  }

  void check_workload(const Meta& meta, const PodSpec& spec) const {
    if (meta.name.empty()) {
      refuse(object, fmt::format("this {} has no name. Set metadata.name.", excerpt(meta.kind)));
    }
    if (!is_built_in(object)) return;
    if (const Doc* stray = stray_init_containers(object["spec"])) {
      return refuse(*stray, "the init containers of " + subject_of(meta) +
                                " are not a list `initContainers` beside `containers`. Check the "
                                "spelling, the indentation and the dashes.");
    }
    for (const Container& container : spec.containers) {
      if (container.name.empty()) {
        refuse(object, subject_of(meta) + " has a container with no name. Give it one.");
      } else if (spec.find(container.name) != &container) {
        refuse(object, fmt::format("{} has two containers named '{}'. Rename one.",
                                   subject_of(meta), excerpt(container.name)));
      }
    }
  }

  // For an object that was not read as a workload.
  void check_other() const {
    const std::string& kind = object["kind"].text();
    if (const auto meant = meant_kind(object)) {
      refuse(object["kind"], fmt::format("there is no kind '{}', so it was not read. Write '{}'.",
                                         excerpt(kind), *meant));
    } else if (is_built_in(object) && is_one_of(kind, {"LimitRange", "ResourceQuota"})) {
      check_quantities(object["spec"]);
    } else if (object.at_path("spec.template.spec.containers").is_list()) {
      warnings.add(fmt::format(
          "the kind {} of {} has a pod template, but is left out. Declare it under 'kinds' in the "
          "policy.",
          excerpt(kind), excerpt(object["apiVersion"].text())));
    }
  }

  void check_quantities(const Doc& part) const {
    for (const Doc& entry : part) {
      const std::string& key = entry.key();
      const bool is_cpu = is_one_of(key, {"cpu", "requests.cpu", "limits.cpu"});
      if (!is_cpu && !is_one_of(key, {"memory", "requests.memory", "limits.memory"})) {
        check_quantities(entry);
      } else if (const auto problem =
                     why_invalid(entry, is_cpu ? Resource::kCpu : Resource::kMemory);
                 problem && !entry.is_null()) {
        refuse(entry, fmt::format("the {}'s {} {}", object["kind"].text(), key, *problem));
      }
    }
  }
};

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
  if (std::optional<Doc> reference = as_reference(document)) {
    references.push_back({std::move(*reference), context, meta_in(document, context)});
  }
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
    Controller& added = inventory.controllers.back();
    if (added.pod_template && added.pod_template->spec.containers.empty()) added.pod_template = {};
    if (added.pod_template) {
      if (!added.meta.is_stored()) forget_placeholder_images(document, added.pod_template->spec);
      checker.check_workload(added.meta, added.pod_template->spec);
    } else if (added.template_from.empty()) {
      checker.report_no_containers(added.meta);
    }
  } else if (inventory.pods.size() == pods) {
    checker.check_other();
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
