#include "kube/ownership.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/inventory.h"

namespace snug {
namespace {

// An Application can manage itself, and two can manage each other.
constexpr int kLongestChain = 4;

// An operator's resource is no more within reach than its own manager lets it be.
void inherit_reach(Owner& owner) {
  const Owner& above = *owner.managed_by;
  owner.changeable = above.changeable;
  if (above.reach() == OwnerReach::kHere) return;
  owner.setting = above.setting;
  owner.how = fmt::format("It comes from {}, which {} manages. {}", manager_in_words(owner),
                          manager_in_words(above), above.how);
}

}  // namespace

OwnerTracer::OwnerTracer(const Inventory& inventory) {
  for (const ManagerObject& object : inventory.managers) {
    by_kind_and_name_.insert({{object.meta.kind, object.meta.name}, {&object.meta, &object}});
    for (const std::string& deployed : object.deploys) by_deployed_.emplace(deployed, &object);
  }
  for (const Controller& controller : inventory.controllers) {
    const Meta& meta = controller.meta;
    if (!is_one_of(meta.kind, {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"})) {
      by_kind_and_name_.insert({{meta.kind, meta.name}, {&meta}});
    }
  }
}

// With no namespace, only if there is no doubt.
const OwnerTracer::Known* OwnerTracer::find(const std::string& kind, const std::string& ns,
                                            const std::string& name) const {
  const Known* found = nullptr;
  for (auto [at, end] = by_kind_and_name_.equal_range({kind, name}); at != end; ++at) {
    const Known& known = at->second;
    if (!ns.empty() && known.meta->ns != ns) continue;
    if (found != nullptr && found->meta->ns != known.meta->ns) return nullptr;
    found = &known;
  }
  return found;
}

// An Application's status settles what a label of any key, or a name with no namespace, leaves
// open.
const ManagerObject* OwnerTracer::application_listing(const Meta& meta, const Owner& marked) const {
  const auto [first, end] =
      by_deployed_.equal_range(fmt::format("{}:{}/{}", meta.kind, meta.ns, meta.name));
  if (first == end) return nullptr;
  const bool is_argo = marked.manager == Manager::kArgoCd;
  for (auto at = first; is_argo && at != end; ++at) {
    const Meta& application = at->second->meta;
    if (application.name == marked.name && is_one_of(marked.ns, {"", application.ns})) {
      return at->second;
    }
  }
  const bool is_open = is_argo
                           ? meta.annotations["argocd.argoproj.io/tracking-id"].empty()
                           : marked.manager == Manager::kNone || marked.manager == Manager::kHelm;
  return is_open && std::next(first) == end ? first->second : nullptr;
}

// A HelmRelease can name a HelmChart, which names the repository.
std::vector<DeploySource> OwnerTracer::sources_of(const ManagerObject& object) const {
  std::vector<DeploySource> sources = object.sources;
  const ManagerObject* at = &object;
  for (int step = 0; step < kLongestChain && !at->source.empty() && !sources.empty(); ++step) {
    const Known* next = find(at->source.kind, at->source_ns, at->source.name);
    if (next == nullptr || next->object == nullptr || next->object->sources.empty()) break;
    at = next->object;
    for (const auto part :
         {&DeploySource::repository, &DeploySource::chart, &DeploySource::revision}) {
      if ((sources[0].*part).empty()) sources[0].*part = at->sources[0].*part;
    }
  }
  std::erase(sources, DeploySource{});
  return sources;
}

Owner OwnerTracer::trace(const Meta& meta, int depth) const {
  Owner owner = owner_of(meta);
  if (const ManagerObject* application = application_listing(meta, owner)) {
    Owner listed = application_owner(application->meta.ns, application->meta.name);
    if (owner.manager == Manager::kArgoCd) listed.evidence = std::move(owner.evidence);
    listed.evidence.emplace_back("listed in the Application's status.resources");
    owner = std::move(listed);
  }
  const Known* known =
      find(owner.kind, owner.ns, owner.resource.empty() ? owner.name : owner.resource.name);
  if (known == nullptr) return owner;
  owner.ns = known->meta->ns;
  if (known->object != nullptr) {
    if (auto sources = sources_of(*known->object); !sources.empty()) {
      owner.sources = std::move(sources);
    }
  }
  if (known->meta == &meta || depth == kLongestChain) return owner;
  Owner above = trace(*known->meta, depth + 1);
  if (above.manager == Manager::kNone || manager_in_words(above) == manager_in_words(owner)) {
    return owner;
  }
  owner.managed_by = std::make_shared<const Owner>(std::move(above));
  if (owner.manager == Manager::kOperator) inherit_reach(owner);
  return owner;
}

Owner application_owner(std::string ns, std::string name) {
  Owner owner{.manager = Manager::kArgoCd,
              .name = std::move(name),
              .kind = "Application",
              .ns = std::move(ns)};
  owner.how = fmt::format("Change the sources of the {}.", manager_in_words(owner));
  return owner;
}

std::string manager_in_words(const Owner& owner) {
  const std::string name = owner.ns.empty() ? owner.name : owner.ns + "/" + owner.name;
  switch (owner.manager) {
    case Manager::kNone:
      return "nobody";
    case Manager::kHelm:
      return "Helm release " + owner.name;
    case Manager::kArgoCd:
      return std::string(trim("Argo CD Application " + name));
    case Manager::kFlux:
      return fmt::format("Flux {} {}", owner.kind, name);
    default:
      return owner.name;
  }
}

void mind_vpa(Owner& owner, const Meta& vpa) {
  if (owner.manager != Manager::kPlatform || owner.name != kGardenerOwner || owner.changeable)
    return;
  owner.changeable = true;
  owner.setting = "the live object and its VPA";
  owner.how = "Gardener keeps the live resources of a workload that has a VPA.";
  owner.evidence.push_back(fmt::format("target of {}/{}", vpa.kind, vpa.name));
}

void claim_owner(Owner& owner, const std::vector<std::string>& managers) {
  if (owner.manager == Manager::kPlatform && has(managers, owner.name)) {
    owner.claimed = owner.changeable = true;
    owner.setting.clear();
    owner.how = fmt::format("The policy claims {} as the team's own: change what it deploys from.",
                            owner.name);
  } else if (owner.manager == Manager::kOperator && owner.managed_by) {
    Owner above = *owner.managed_by;
    claim_owner(above, managers);
    if (!above.claimed) return;
    owner.claimed = owner.changeable = true;
    owner.setting = "the resources in " + owner.name;
    owner.how = fmt::format("It comes from {}. {}", owner.name, above.how);
    owner.managed_by = std::make_shared<const Owner>(std::move(above));
  }
}

}  // namespace snug
