#include <fmt/format.h>

#include "base/text.h"
#include "kube/markers.h"

namespace snug {
namespace {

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

}  // namespace

std::optional<Owner> platform_owner(const Meta& meta, bool is_contested) {
  const Markers markers(meta);
  if (auto owner = aks(markers)) return owner;
  if (auto owner = eks(markers, is_contested)) return owner;
  if (auto owner = addon_manager(markers, is_contested)) return owner;
  if (auto owner = gardener(markers)) return owner;
  return kubelet(markers);
}

}  // namespace snug
