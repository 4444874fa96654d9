#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include <utility>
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

struct Inventory;

// Follows an object's markers on to the managers' own objects, where those were read. It points
// into the Inventory.
class OwnerTracer {
 public:
  explicit OwnerTracer(const Inventory& inventory);

  Owner trace(const Meta& meta) const { return trace(meta, 0); }

 private:
  struct Known {
    const Meta* meta = nullptr;
    const ManagerObject* object = nullptr;  // Null for a resource that holds a pod template.
  };

  Owner trace(const Meta& meta, int depth) const;
  const ManagerObject* application_listing(const Meta& meta, const Owner& marked) const;
  const Known* find(const std::string& kind, const std::string& ns, const std::string& name) const;
  std::vector<DeploySource> sources_of(const ManagerObject& object) const;

  std::multimap<std::pair<std::string_view, std::string_view>, Known> by_kind_and_name_;
  std::multimap<std::string_view, const ManagerObject*> by_deployed_;
};

// Either name may be unknown.
Owner application_owner(std::string ns, std::string name);

// "Flux HelmRelease shop/web", "AKS", "nobody".
std::string manager_in_words(const Owner& owner);

// For a workload that a VPA targets, whose live resources Gardener keeps.
void mind_vpa(Owner& owner, const Meta& vpa);

// Makes it the team's to change, if the platform's manager that holds it has one of these names.
void claim_owner(Owner& owner, const std::vector<std::string>& managers);

}  // namespace snug
