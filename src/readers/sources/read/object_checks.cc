#include "sources/read/object_checks.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/flaws.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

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

// Each of these groups of Flux has one kind, and Argo's has several.
std::optional<std::string> meant_deployer(const std::string& kind, std::string_view group) {
  std::string meant;
  if (group == "helm.toolkit.fluxcd.io") meant = "HelmRelease";
  if (group == "kustomize.toolkit.fluxcd.io") meant = "Kustomization";
  if (group == "argoproj.io") meant = closest(kind, {"Application", "ApplicationSet"}).value_or("");
  return meant.empty() || meant == kind ? std::nullopt : std::optional(meant);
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
  if (auto deployer = meant_deployer(kind, group_of(object["apiVersion"].text()))) return deployer;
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

}  // namespace

void ObjectChecker::refuse(const Doc& part, const std::string& message) const {
  warnings.add_failure(place_of(part, context) + ": " + message);
}

void ObjectChecker::report_no_containers(const Meta& meta) const {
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

void ObjectChecker::check_workload(const Meta& meta, const PodSpec& spec) const {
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
      refuse(object, fmt::format("{} has two containers named '{}'. Rename one.", subject_of(meta),
                                 excerpt(container.name)));
    }
  }
}

void ObjectChecker::check_other() const {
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

void ObjectChecker::check_quantities(const Doc& part) const {
  for (const Doc& entry : part) {
    const std::string& key = entry.key();
    const bool is_cpu = is_one_of(key, {"cpu", "requests.cpu", "limits.cpu"});
    if (!is_cpu && !is_one_of(key, {"memory", "requests.memory", "limits.memory"})) {
      check_quantities(entry);
    } else if (const auto problem = why_invalid(entry, is_cpu ? Resource::kCpu : Resource::kMemory);
               problem && !entry.is_null()) {
      refuse(entry, fmt::format("the {}'s {} {}", object["kind"].text(), key, *problem));
    }
  }
}

}  // namespace snug
