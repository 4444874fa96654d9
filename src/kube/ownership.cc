#include "kube/ownership.h"

#include <optional>

#include "base/text.h"

namespace snug {
namespace {

std::optional<Owner> platform_owner(const Meta& meta) {
  const Labels& labels = meta.labels;
  if (lower(labels["kubernetes.azure.com/managedby"]) == "aks") {
    return Owner{Manager::kPlatform, "AKS",
                 meta.annotations["kubernetes.azure.com/override-requests-limits"] == "enabled"};
  }
  if (has(meta.field_managers, "eks") || labels.find("eks.amazonaws.com/component") != nullptr) {
    return Owner{Manager::kPlatform, "EKS add-on", true};
  }
  const std::string& mode = labels["addonmanager.kubernetes.io/mode"];
  if (mode == "Reconcile" || (mode.empty() && labels["kubernetes.io/cluster-service"] == "true" &&
                              meta.annotations["meta.helm.sh/release-name"].empty())) {
    return Owner{Manager::kPlatform, "addon-manager", false};
  }
  if (!meta.annotations["resources.gardener.cloud/origin"].empty() ||
      !labels["resources.gardener.cloud/managed-by"].empty()) {
    return Owner{Manager::kPlatform, "Gardener", false};
  }
  if (meta.owner.kind == "Node") return Owner{Manager::kPlatform, "the kubelet", false};
  return std::nullopt;
}

// The annotation is copied to other objects, so it counts only where it names its own.
std::string argo_application(const Meta& meta) {
  const std::string& id = meta.annotations["argocd.argoproj.io/tracking-id"];
  if (id.ends_with("/" + meta.kind + ":" + meta.ns + "/" + meta.name)) {
    return id.substr(0, id.find(':'));
  }
  if (has(meta.field_managers, "argocd-controller")) {
    return meta.labels.first_of({"argocd.argoproj.io/instance", "app.kubernetes.io/instance"});
  }
  return meta.labels["argocd.argoproj.io/instance"];
}

}  // namespace

std::string_view name_of(Manager manager) {
  constexpr std::string_view kNames[] = {"none", "helm", "argocd", "flux", "operator", "platform"};
  return kNames[static_cast<int>(manager)];
}

Owner owner_of(const Meta& meta) {
  if (auto platform = platform_owner(meta)) return *platform;
  if (!meta.owner.empty() &&
      !is_one_of(meta.owner.kind, {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job",
                                   "CronJob", "ReplicationController", "Rollout"})) {
    return {Manager::kOperator, meta.owner.kind + "/" + meta.owner.name};
  }
  const std::string& flux =
      meta.labels.first_of({"helm.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/name"});
  if (!flux.empty()) return {Manager::kFlux, flux};
  if (std::string application = argo_application(meta); !application.empty()) {
    return {Manager::kArgoCd, std::move(application)};
  }
  const std::string& release = meta.annotations["meta.helm.sh/release-name"];
  return release.empty() ? Owner{} : Owner{Manager::kHelm, release};
}

}  // namespace snug
