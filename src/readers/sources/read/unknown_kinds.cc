#include "sources/read/unknown_kinds.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "kube/edit.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

bool is_in_group(std::string_view group, std::string_view domain) {
  return group == domain || group.ends_with(fmt::format(".{}", domain));
}

// Schemas and policies only speak of pods, and what Flux and Argo CD deploy is a source of its own.
bool may_make_pods(std::string_view kind, std::string_view group) {
  constexpr std::string_view kNoMakers[] = {"k8s.io",        "fluxcd.io",           "kyverno.io",
                                            "gatekeeper.sh", "kubewarden.io",       "jspolicy.com",
                                            "kubearmor.com", "config.kubernetes.io"};
  if (!contains(group, ".")) return is_one_of(kind, {"PodTemplate", "Template"});
  if (group == "argoproj.io") return !is_one_of(kind, {"Application", "ApplicationSet"});
  return std::ranges::none_of(kNoMakers,
                              [&](std::string_view domain) { return is_in_group(group, domain); });
}

bool is_list_of_containers(const Doc& value) {
  return value.key() == "containers" && value.is_list() &&
         std::ranges::any_of(value, [](const Doc& one) {
           return one["name"].is_scalar() || one["image"].is_scalar();
         });
}

bool is_block_of_resources(const Doc& value) {
  const auto has_amount = [](const Doc& part) {
    return part["cpu"].is_scalar() || part["memory"].is_scalar();
  };
  return value.is_map() && lower(value.key()).ends_with("resources") &&
         (has_amount(value["requests"]) || has_amount(value["limits"]));
}

std::vector<Path> places_with(const Doc& object, bool (*is_wanted)(const Doc&)) {
  std::vector<Path> found;
  for_each_value(object, [&](const Path& path, const Doc& value) {
    if (path.size() == 1 && is_one_of(value.key(), {"metadata", "status"})) return false;
    if (!is_wanted(value)) return true;
    found.push_back(path);
    return false;
  });
  return found;
}

// The entry of the policy's `kinds` that would read it. Empty if none can: its paths have no lists.
std::string declaration_for(const Path& place) {
  const bool is_plain = std::ranges::none_of(
      place, [](const Step& step) { return is_list_step(step) || contains(step.key, "."); });
  if (!is_plain) return "";
  if (place.back().key != "containers") {
    return fmt::format("resources: {{CONTAINER: {}}}", text_of(place));
  }
  const std::size_t depth = place.size();
  if (depth > 2 && place[depth - 2].key == "spec") {
    return "template: " + text_of(first_steps(place, depth - 2));
  }
  return depth > 1 ? "podSpec: " + text_of(first_steps(place, depth - 1)) : "";
}

// These install a chart, or make objects that do.
bool is_unfollowed_deployer(std::string_view kind, std::string_view group) {
  return (group == "helm.cattle.io" && is_one_of(kind, {"HelmChart", "HelmChartConfig"})) ||
         (group == "fleet.cattle.io" && is_one_of(kind, {"GitRepo", "Bundle", "HelmOp"})) ||
         (group == "fluxcd.controlplane.io" && kind == "ResourceSet") ||
         (group == "kappctrl.k14s.io" && kind == "App") ||
         (group == "config.projectsveltos.io" && kind.ends_with("Profile"));
}

}  // namespace

std::optional<InputRecord> pods_in_unknown_kind(const Doc& object, const ObjectContext& context) {
  const std::string& kind = object["kind"].text();
  const std::string_view group = group_of(object["apiVersion"].text());
  if (!may_make_pods(kind, group)) return std::nullopt;
  InputRecord made{.kind = kind,
                   .name = name_of_object(object),
                   .ns = namespace_of(object).empty() ? context.ns : namespace_of(object),
                   .origin = context.origin_of(object)};
  if (is_unfollowed_deployer(kind, group)) {
    made.fall_to(InputRecord::Status::kUnread,
                 fmt::format("snug does not follow what a {} of {} deploys.", excerpt(kind), group),
                 "Print its manifests with --render, or check its pods where they run, with 'snug "
                 "check -A'.");
    return made;
  }
  std::vector<Path> places = places_with(object, is_list_of_containers);
  const bool has_containers = !places.empty();
  if (!has_containers) places = places_with(object, is_block_of_resources);
  if (places.empty()) return std::nullopt;
  const Path& place = places.front();

  // An entry describes one pod, and would hide the others.
  const std::string declaration = places.size() == 1 ? declaration_for(place) : "";
  made.fall_to(InputRecord::Status::kUnread,
               fmt::format("snug does not know the kind {} of {}, which has {} at {}.",
                           excerpt(kind), excerpt(group),
                           has_containers ? "containers" : "resources", excerpt(text_of(place))),
               declaration.empty()
                   ? "Check its pods where they run, with 'snug check -A'."
                   : fmt::format("Declare it under 'kinds' in the policy: {{kind: {}, {}}}.",
                                 excerpt(kind), excerpt(declaration)));
  return made;
}

}  // namespace snug
