#include "kube/ownership.h"

#include <fmt/format.h>

#include <optional>

#include "base/text.h"

namespace snug {
namespace {

// Collects what the labels, annotations and field managers of one object say of its manager, as
// evidence.
struct Markers {
  const Meta& meta;
  std::vector<std::string> found;

  // Each gives the value, which is empty if there is none.
  const std::string& label(std::string_view key) { return note("label", meta.labels, key); }
  const std::string& annotation(std::string_view key) {
    return note("annotation", meta.annotations, key);
  }
  const std::string& note(const char* sort, const Labels& all, std::string_view key) {
    const std::string& value = all[key];
    if (!value.empty()) found.push_back(fmt::format("{} {}={}", sort, key, value));
    return value;
  }

  bool field_manager(std::string_view name) {
    if (!has(meta.field_managers, name)) return false;
    found.push_back(fmt::format("field manager {}", name));
    return true;
  }

  void owner_reference() {
    found.push_back(fmt::format("ownerReference {}/{}", meta.owner.kind, meta.owner.name));
  }
};

Owner platform(std::string_view name, bool changeable, std::string how, Markers& markers,
               std::string setting = "") {
  return {.manager = Manager::kPlatform,
          .name = std::string(name),
          .changeable = changeable,
          .setting = std::move(setting),
          .how = std::move(how),
          .evidence = std::move(markers.found)};
}

std::optional<Owner> aks(Markers markers) {
  constexpr std::string_view kOverride = "kubernetes.azure.com/override-requests-limits";
  if (lower(markers.label("kubernetes.azure.com/managedby")) != "aks") return std::nullopt;
  if (markers.annotation(kOverride) == "enabled") {
    return platform(kAksOwner, true, "AKS keeps a change to the live object's resources.", markers,
                    fmt::format("the live object, with {}", kOverride));
  }
  return platform(kAksOwner, false,
                  fmt::format("AKS reverts changes. With optimized add-on scaling, some add-ons "
                              "allow them once annotated {}: enabled.",
                              kOverride),
                  markers);
}

std::optional<Owner> eks(Markers markers, bool is_contested) {
  // A CoreDNS that the team runs itself often keeps the label.
  const bool is_labelled = !markers.label("eks.amazonaws.com/component").empty();
  if (!markers.field_manager("eks") && (!is_labelled || is_contested)) return std::nullopt;
  return platform(kEksOwner, true,
                  "Set the add-on's configurationValues: an update may overwrite other changes.",
                  markers, "the add-on's configurationValues");
}

std::optional<Owner> addon_manager(Markers markers, bool is_contested) {
  const std::string& mode = markers.label("addonmanager.kubernetes.io/mode");
  // Old charts copied the label that came before the mode.
  const bool reconciles =
      mode.empty() ? !is_contested && markers.label("kubernetes.io/cluster-service") == "true"
                   : mode == "Reconcile";
  if (!reconciles) return std::nullopt;
  return platform(kAddonManagerOwner, false,
                  "The cluster's addon-manager, as on GKE, reverts changes.", markers);
}

bool is_truthy(const std::string& value) { return is_one_of(lower(value), {"true", "t", "1"}); }

std::optional<Owner> gardener(Markers markers) {
  markers.annotation("resources.gardener.cloud/origin");
  markers.label("resources.gardener.cloud/managed-by");
  if (markers.found.empty()) return std::nullopt;
  for (const char* key :
       {"resources.gardener.cloud/preserve-resources", "resources.gardener.cloud/ignore"}) {
    if (is_truthy(markers.annotation(key))) {
      return platform(kGardenerOwner, true,
                      "Gardener keeps a change to the live object's resources.", markers,
                      fmt::format("the live object, with {}", key));
    }
  }
  return platform(kGardenerOwner, false, "Gardener's resource manager reverts changes.", markers);
}

std::optional<Owner> kubelet(Markers markers) {
  if (markers.meta.owner.kind != "Node") return std::nullopt;
  markers.owner_reference();
  return platform(kKubeletOwner, false, "A static pod comes from a file on its node.", markers);
}

// `is_contested` says that a manager of the team's marks it too, which outranks weak markers.
std::optional<Owner> platform_owner(const Markers& markers, bool is_contested) {
  if (auto owner = aks(markers)) return owner;
  if (auto owner = eks(markers, is_contested)) return owner;
  if (auto owner = addon_manager(markers, is_contested)) return owner;
  if (auto owner = gardener(markers)) return owner;
  return kubelet(markers);
}

// Other kinds own a workload only as a step in its chain, or to have it deleted with them.
bool is_operated(const Meta& meta) {
  return !meta.owner.empty() &&
         !is_one_of(meta.owner.kind,
                    {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob",
                     "ReplicationController", "Rollout", "Node", "ConfigMap", "Secret", "Namespace",
                     "ServiceAccount", "ClusterRole", "PersistentVolumeClaim"});
}

std::optional<Owner> operator_owner(Markers markers) {
  const Meta& meta = markers.meta;
  Owner owner{.manager = Manager::kOperator, .ns = meta.ns};
  if (is_operated(meta)) {
    markers.owner_reference();
    owner.resource = meta.owner;
  } else if (meta.labels["olm.owner.kind"] == "ClusterServiceVersion") {
    owner.resource = {markers.label("olm.owner.kind"), markers.label("olm.owner")};
    if (const std::string& ns = markers.label("olm.owner.namespace"); !ns.empty()) owner.ns = ns;
  }
  if (owner.resource.empty()) return std::nullopt;
  owner.kind = owner.resource.kind;
  owner.name = owner.kind + "/" + owner.resource.name;
  if (owner.kind == "ClusterServiceVersion") {
    owner.setting = "spec.config.resources of its Subscription";
    owner.how = fmt::format("OLM installs it: set {}.", owner.setting);
  } else {
    owner.setting = "the resources in " + owner.name;
    owner.how = fmt::format("An operator makes it: change {}.", owner.setting);
  }
  owner.evidence = std::move(markers.found);
  return owner;
}

// The label managed-by=Helm proves nothing: `helm template` writes it too.
std::optional<Owner> helm_owner(Markers markers) {
  const Meta& meta = markers.meta;
  Owner owner{.manager = Manager::kHelm, .name = meta.rendered_as};
  if (!owner.name.empty()) {
    markers.found.push_back("rendered from " + meta.origin.file);
  } else {
    owner.name = markers.annotation("meta.helm.sh/release-name");
    owner.ns = markers.annotation("meta.helm.sh/release-namespace");
    // Before version 3.2, Helm wrote no annotations.
    if (markers.field_manager("helm") && owner.name.empty()) {
      owner.name = markers.label("app.kubernetes.io/instance");
    }
    if (owner.name.empty()) return std::nullopt;
  }
  owner.release = owner.name;
  for (const char* key : {"helm.sh/chart", "chart"}) {
    if (!owner.sources.empty()) break;
    if (const std::string& chart = markers.label(key); !chart.empty()) {
      owner.sources.push_back({.chart = chart});
    }
  }
  owner.how = fmt::format("Change the values of the Helm release {}.", owner.name);
  owner.evidence = std::move(markers.found);
  return owner;
}

bool opts_out_of_flux(Markers& markers) {
  const auto says = [&](const char* key, std::initializer_list<std::string_view> values) {
    return is_one_of(lower(markers.annotation(key)), values) ||
           is_one_of(lower(markers.label(key)), values);
  };
  return says("kustomize.toolkit.fluxcd.io/reconcile", {"disabled"}) ||
         says("kustomize.toolkit.fluxcd.io/ssa", {"ignore", "ifnotpresent"});
}

std::optional<Owner> flux_owner(Markers markers) {
  const bool by_helm = !markers.meta.labels["helm.toolkit.fluxcd.io/name"].empty();
  const std::string tool = by_helm ? "helm" : "kustomize";
  Owner owner{.manager = Manager::kFlux,
              .name = markers.label(tool + ".toolkit.fluxcd.io/name"),
              .kind = by_helm ? "HelmRelease" : "Kustomization",
              .ns = markers.label(tool + ".toolkit.fluxcd.io/namespace")};
  if (owner.name.empty() || (!by_helm && opts_out_of_flux(markers))) return std::nullopt;
  markers.field_manager(tool + "-controller");
  if (const auto helm = helm_owner({markers.meta}); by_helm && helm) {
    owner.release = helm->release;
    owner.sources = helm->sources;
  }
  owner.how = fmt::format("Change the {} of the {}.", by_helm ? "values" : "sources",
                          manager_in_words(owner));
  owner.evidence = std::move(markers.found);
  return owner;
}

std::optional<Owner> argo_owner(Markers markers) {
  const Meta& meta = markers.meta;
  const bool is_applied = markers.field_manager("argocd-controller") ||
                          markers.field_manager("argocd-application-controller");
  const std::string& id = markers.annotation("argocd.argoproj.io/tracking-id");
  std::string name;
  // The annotation is copied to other objects, so it counts only where it names its own.
  if (id.ends_with("/" + meta.kind + ":" + meta.ns + "/" + meta.name)) {
    name = id.substr(0, id.find(':'));
  } else if (id.empty() || is_applied) {
    name = markers.label("argocd.argoproj.io/instance");
    if (name.empty() && is_applied) name = markers.label("app.kubernetes.io/instance");
  }
  if (name.empty() && !is_applied) return std::nullopt;
  // An Application outside Argo CD's own namespace is called NAMESPACE_NAME.
  const std::size_t gap = name.find('_');
  Owner owner = gap == std::string::npos
                    ? application_owner("", name)
                    : application_owner(name.substr(0, gap), name.substr(gap + 1));
  owner.evidence = std::move(markers.found);
  return owner;
}

// With the markers that look like a manager's, and are not.
Owner nobody(Markers markers) {
  const Meta& meta = markers.meta;
  Owner owner{.how =
                  "Nothing is known to undo a change: make it in its manifest, or on the object."};
  if (!markers.label("kustomize.toolkit.fluxcd.io/name").empty() && opts_out_of_flux(markers)) {
    owner.how = "Flux is told to leave it alone: change the live object.";
  }
  if (markers.label("addonmanager.kubernetes.io/mode") == "EnsureExists") {
    owner.how = "The addon-manager only makes it again if it is deleted: change the live object.";
  }
  if (markers.label("app.kubernetes.io/managed-by") == "Helm") {
    markers.found.back() += ", but no release";
  }
  const auto origin = [&](const char* part) {
    return meta.annotations[std::string(kKustomizeOrigin) + part];
  };
  if (!origin("path").empty()) {
    markers.found.emplace_back("annotation config.kubernetes.io/origin");
    owner.sources.push_back(
        {.repository = origin("repo"), .path = origin("path"), .revision = origin("ref")});
    owner.how = "Change the file that kustomize built it from.";
  }
  owner.evidence = std::move(markers.found);
  return owner;
}

Owner marked_owner(const Meta& meta) {
  const Markers markers{meta};
  if (!meta.rendered_as.empty()) return *helm_owner(markers);
  std::optional<Owner> team = flux_owner(markers);
  if (!team) team = argo_owner(markers);
  if (!team) team = helm_owner(markers);
  if (auto platform = platform_owner(markers, team.has_value())) return *platform;
  // Operators copy their resource's markers to what they make.
  if (auto operated = operator_owner(markers)) return *operated;
  return team ? *team : nobody(markers);
}

// As opposed to a dump of what a cluster holds.
bool is_source(const Meta& meta) {
  return !meta.origin.file.empty() && meta.created == 0 && meta.field_managers.empty() &&
         meta.owner.empty();
}

}  // namespace

std::string_view name_of(Manager manager) {
  constexpr std::string_view kNames[] = {"none", "helm", "argocd", "flux", "operator", "platform"};
  return kNames[static_cast<int>(manager)];
}

Owner owner_of(const Meta& meta) {
  Owner owner = marked_owner(meta);
  if (is_source(meta) && meta.rendered_as.empty()) {
    owner.changeable = true;
    owner.setting.clear();
    owner.how = fmt::format("Change it in {}.", meta.origin.file);
    owner.evidence.push_back("read from " + meta.origin.file);
  }
  return owner;
}

}  // namespace snug
