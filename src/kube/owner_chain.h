#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kube/inventory.h"
#include "kube/ownership.h"

namespace snug {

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
