#include "dns/addon_setup.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

void apply_pod_values(DnsSetup& setup, const Doc& values) {
  const Placement set = read_placement(values);
  Placement& placement = setup.placement;
  if (values.find("affinity") != nullptr) {
    placement.node_terms = set.node_terms;
    placement.anti_affinity = set.anti_affinity;
    placement.preferred_anti_affinity = set.preferred_anti_affinity;
  }
  if (values.find("topologySpreadConstraints") != nullptr) placement.spreads = set.spreads;
  if (values.find("tolerations") != nullptr) placement.tolerations = set.tolerations;
  if (values.find("nodeSelector") != nullptr) placement.node_selector = set.node_selector;
  for (auto& label : read_labels(values["podLabels"]).entries) {
    setup.pod_labels.entries.push_back(std::move(label));
  }
  const Resources amounts = read_resources(values["resources"]);
  for (const Resource which : kResources) {
    if (amounts.requests[which]) setup.server.resources.requests[which] = amounts.requests[which];
    if (amounts.limits[which]) setup.server.resources.limits[which] = amounts.limits[which];
  }
  if (lower(values["computeType"].text()) == "fargate") setup.on_fargate = true;
}

void apply_replica_values(DnsSetup& setup, const Doc& values) {
  // A misspelt `autoScaling` turns nothing on.
  if (setup.addon.values->at_path("autoScaling.enabled").is_true()) {
    setup.scaler = DnsScaler::kEks;
    setup.fewest_replicas =
        to_count(values.at_path("autoScaling.minReplicas").integer().value_or(2));
    setup.replicas = std::max(setup.replicas, setup.fewest_replicas);
  } else if (!setup.has_own_scaler()) {
    setup.scaler = DnsScaler::kNone;
    setup.replicas = to_count(values["replicaCount"].integer().value_or(setup.replicas));
    setup.fewest_replicas = setup.replicas;
  }
}

void apply_budget_values(DnsSetup& setup, const Doc& values) {
  if (setup.budget) return;
  const Doc& budget = values["podDisruptionBudget"];
  const auto& version = setup.addon.version;
  const bool is_shipped = budget["enabled"].text() != "false" &&
                          !(version && upgrade_for("podDisruptionBudget", *version));
  if (!setup.has_budget.has_value() || !is_shipped) setup.has_budget = is_shipped;
  if (is_shipped) setup.budget = read_disruption_budget({}, Doc::map({{"spec", budget}}));
}

}  // namespace

void apply_addon(DnsSetup& setup, const Addon& addon) {
  const auto image_version = setup.addon.version;
  setup.addon = addon;
  if (!addon.version) setup.addon.version = image_version;
  setup.provider = DnsProvider::kEks;
  if (!addon.values) {
    if (setup.scaler == DnsScaler::kNone) setup.scaler = DnsScaler::kUnknown;
    return;
  }
  setup.origin = addon.origin;
  setup.values = check_values(setup.addon);
  apply_pod_values(setup, setup.values.repaired);
  apply_replica_values(setup, setup.values.repaired);
  apply_budget_values(setup, setup.values.repaired);
}

}  // namespace snug
