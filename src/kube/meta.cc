#include "kube/meta.h"

#include "base/text.h"
#include "kube/injectors.h"
#include "kube/markers.h"
#include "kube/repository.h"

namespace snug {
namespace {

bool is_read_by_snug(std::string_view annotation) {
  for (const Injector& injector : kInjectors) {
    for (const Resource which : kResources) {
      if (is_one_of(annotation, {injector.requests[which], injector.limits[which]})) return true;
    }
  }
  return annotation.starts_with("snug/") ||
         is_one_of(
             annotation,
             {"CapacityProvisioned", "argocd.argoproj.io/tracking-id",
              "eks.amazonaws.com/compute-type", "kubernetes.azure.com/override-requests-limits",
              "helm.sh/hook", "kubernetes.io/limit-ranger", "meta.helm.sh/release-name",
              "meta.helm.sh/release-namespace", "resources.gardener.cloud/ignore",
              "resources.gardener.cloud/origin", "resources.gardener.cloud/preserve-resources",
              "kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/ssa"});
}

// It is YAML of one line for each key.
void keep_kustomize_origin(std::string_view origin, Labels& annotations) {
  for (const std::string_view line : split(origin, '\n')) {
    const std::string key(line.substr(0, line.find(": ")));
    if (key == line || !is_one_of(key, {"repo", "path", "ref"})) continue;
    const std::string_view value = trim(line.substr(key.size() + 2));
    const bool is_address = key == "repo" || contains(value, "://");
    annotations.entries.emplace_back(std::string(kKustomizeOrigin) + key,
                                     is_address ? without_login(value) : std::string(value));
  }
}

}  // namespace

Meta read_meta(const Doc& metadata) {
  Meta meta{.ns = metadata["namespace"].text(),
            .name = metadata["name"].text(),
            .labels = read_labels(metadata["labels"]),
            .created = parse_time(metadata["creationTimestamp"].text()).value_or(0)};
  if (meta.name.empty()) meta.name = metadata["generateName"].text();
  for (const Doc& annotation : metadata["annotations"]) {
    if (is_read_by_snug(annotation.key())) {
      meta.annotations.entries.emplace_back(annotation.key(), annotation.text());
    } else if (annotation.key() == "config.kubernetes.io/origin") {
      keep_kustomize_origin(annotation.text(), meta.annotations);
    }
  }
  for (const Doc& owner : metadata["ownerReferences"]) {
    if (meta.owner.empty() || owner["controller"].is_true()) {
      meta.owner = {owner["kind"].text(), owner["name"].text()};
    }
  }
  for (const Doc& entry : metadata["managedFields"]) {
    const std::string& manager = entry["manager"].text();
    if (entry["subresource"].is_null() && !has(meta.field_managers, manager)) {
      meta.field_managers.push_back(manager);
    }
  }
  return meta;
}

}  // namespace snug
