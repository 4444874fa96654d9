#include "cluster/api/extras.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/url.h"
#include "cluster/api/extra_kinds.h"
#include "cluster/api/managers.h"
#include "kube/dns_deployment.h"

namespace snug {
namespace {

bool list_into(ApiServer& server, const std::string& kind, const ExtraKind& extra,
               const std::string& ns, Inventory& inventory, Warnings& warnings) {
  const auto& [resource, loss] = extra;
  Inventory listed;
  const auto failure = server.list(
      resource, ns, listed,
      [&](Inventory& objects, const Doc& object) { add_object(objects, object, {.kind = kind}); });
  inventory.absorb(std::move(listed));
  if (!failure) return true;
  if (failure->denied()) {
    warnings.add(fmt::format("listing {} is forbidden, so {}. Ask for the 'list' permission.",
                             resource.name(), loss));
  } else {
    warnings.add_failure(
        fmt::format("listing {} failed, so {}: {}", resource.name(), loss, failure->error.what()));
  }
  return false;
}

// ConfigMaps can hold anything, so they are never listed.
void read_scaling_configs(ApiServer& server, Inventory& inventory, Warnings& warnings) {
  std::set<std::string> names;
  for (const ProportionalAutoscaler& scaler : inventory.proportional_autoscalers) {
    if (scaler.target_ns == "kube-system") names.insert(scaler.config_map);
  }
  for (const std::string& name : names) {
    const Doc object = server.discover(kScalingConfigs.resource.path_in("kube-system") + "/" +
                                       percent_encode(name));
    if (object.is_map()) {
      add_object(inventory, object);
    } else {
      warnings.add(
          fmt::format("the ConfigMap kube-system/{} could not be read, so its "
                      "autoscaler's settings are unknown.",
                      name));
    }
  }
}

void read_for_dns(ApiServer& server, Inventory& inventory, Warnings& warnings) {
  std::set<std::string> namespaces;
  for (const Controller& controller : inventory.controllers) {
    if (is_dns_deployment(controller)) namespaces.insert(controller.meta.ns);
  }
  if (namespaces.empty()) return;

  const std::string kind = "PodDisruptionBudget";
  if (std::ranges::all_of(namespaces, [&](const std::string& ns) {
        return list_into(server, kind, kBudgets, ns, inventory, warnings);
      })) {
    inventory.extra_kinds.push_back(kind);
  }
  read_scaling_configs(server, inventory, warnings);

  const auto pods = server.count({"pods"});
  const auto services = server.count(kServices.resource);
  inventory.counts = {pods.value_or(inventory.counts.pods), services.value_or(0)};
  if (!pods || !services) {
    warnings.add(
        "pods and Services could not be counted cluster-wide, so DNS may need more memory than "
        "snug says. Ask for the 'list' permission on both.");
  }
}

}  // namespace

void read_extras(ApiServer& server, Extras extras, Inventory& inventory, Warnings& warnings) {
  if (extras.managers) read_managers(server, inventory, warnings);
  if (extras.dns) read_for_dns(server, inventory, warnings);
  const std::string kind = "PersistentVolume";
  if (extras.volumes &&
      std::ranges::any_of(inventory.pods, [](const Pod& pod) { return !pod.claims.empty(); }) &&
      list_into(server, kind, kVolumes, "", inventory, warnings)) {
    inventory.extra_kinds.push_back(kind);
  }
}

}  // namespace snug
