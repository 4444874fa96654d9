#include "cluster/api/managers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cluster/api/extra_kinds.h"
#include "kube/ownership.h"

namespace snug {
namespace {

// Where the objects that were read so far say that those of this kind are.
std::set<std::string> namespaces_naming(std::string_view kind, const Inventory& inventory) {
  std::set<std::string> namespaces;
  const auto add_owner = [&](const Meta& meta) {
    const Owner owner = owner_of(meta);
    if (owner.kind != kind || owner.manager == Manager::kOperator) return;
    const bool is_at_home = owner.ns.empty();
    namespaces.insert(!is_at_home ? owner.ns : kind == "Application" ? "argocd" : "flux-system");
  };
  for (const Controller& controller : inventory.controllers) {
    if (controller.meta.owner.empty()) add_owner(controller.meta);
  }
  for (const ManagerObject& object : inventory.managers) {
    add_owner(object.meta);
    if (object.source.kind == kind) namespaces.insert(object.source_ns);
  }
  return namespaces;
}

// Anyone who can annotate a workload chooses this text, and it goes into a path.
bool is_namespace_name(const std::string& name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

// Flux's kinds reach a new version at different times. The server lists the preferred one first.
std::optional<Failure> list_managers(ApiServer& server, const ManagerKind& kind, const Doc& group,
                                     const std::string& ns, Inventory& inventory) {
  for (const Doc& version : group["versions"]) {
    Inventory listed;
    auto failure = server.list({kind.plural, version["groupVersion"].text()}, ns, listed,
                               [&](Inventory& objects, const Doc& object) {
                                 add_object(objects, object, {.kind = std::string(kind.kind)});
                               });
    inventory.absorb(std::move(listed));
    if (!failure || failure->status != 404) return failure;
  }
  return std::nullopt;
}

}  // namespace

void read_managers(ApiServer& server, Inventory& inventory, Warnings& warnings) {
  const Doc discovery = server.discover("/apis");
  const Doc& groups = discovery["groups"];
  std::vector<std::string> withheld;
  for (const ManagerKind& kind : kManagerKinds) {
    const auto group = std::ranges::find_if(
        groups, [&](const Doc& one) { return one["name"].text() == kind.group; });
    if (group == groups.end()) continue;
    const std::set<std::string> namespaces = namespaces_naming(kind.kind, inventory);
    // Only an Application can own a workload whose markers do not say so.
    if (namespaces.empty() && kind.kind != "Application") continue;
    const auto failure = list_managers(server, kind, *group, "", inventory);
    if (!failure) continue;
    const std::string name = fmt::format("{}.{}", kind.plural, kind.group);
    if (!failure->denied()) {
      warnings.add_failure(fmt::format("listing {} failed, so some repositories are unknown: {}",
                                       name, failure->error.what()));
      continue;
    }
    for (const std::string& ns : namespaces) {
      if (is_namespace_name(ns) && list_managers(server, kind, *group, ns, inventory) &&
          !has(withheld, name)) {
        withheld.push_back(name);
      }
    }
  }
  if (withheld.empty()) return;
  warnings.add(fmt::format(
      "listing {} is forbidden, so some repositories are unknown. Ask for the 'list' permission.",
      join(withheld, ", ")));
}

}  // namespace snug
