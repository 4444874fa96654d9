#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kube/manager_object.h"

namespace snug {

enum class Manager : std::uint8_t { kNone, kHelm, kArgoCd, kFlux, kOperator, kPlatform };
std::string_view name_of(Manager manager);

// What the team can do: change its own sources, change a setting of someone else's, or nothing.
enum class OwnerReach : std::uint8_t { kHere, kSetting, kOutOfReach };

// The names of the platform's managers.
constexpr std::string_view kAksOwner = "AKS";
constexpr std::string_view kEksOwner = "EKS add-on";
constexpr std::string_view kAddonManagerOwner = "addon-manager";
constexpr std::string_view kGardenerOwner = "Gardener";
constexpr std::string_view kKubeletOwner = "the kubelet";

// Whoever would undo a change made on the object itself.
struct Owner {
  Manager manager = Manager::kNone;
  std::string name;  // The release, application or provider; an operator's "Kind/name".
  bool changeable = true;

  std::string kind;  // Of the manager's object: Application, HelmRelease, Kustomization, Kafka...
  std::string ns;    // Of that object or of the Helm release. Empty if unknown.
  std::string release;  // Helm's, also when Flux drives it.
  Reference resource;   // The operator's.
  std::vector<DeploySource> sources;
  std::string setting;  // Through which it changes. Empty if it changes directly, or not at all.
  std::string how;      // A sentence: where to change it, or why that can't be done.
  std::vector<std::string> evidence;        // "label helm.toolkit.fluxcd.io/name=shop"
  std::shared_ptr<const Owner> managed_by;  // Who manages the manager's object, if it was read.
  bool claimed = false;                     // By the policy.

  OwnerReach reach() const {
    if (!changeable) return OwnerReach::kOutOfReach;
    return setting.empty() ? OwnerReach::kHere : OwnerReach::kSetting;
  }
};

// By the markers on a workload's top object.
Owner owner_of(const Meta& meta);

}  // namespace snug
