#include "nodes/node_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/some_of.h"
#include "base/text.h"
#include "nodes/packing/rules.h"

namespace snug {
namespace {

constexpr std::size_t kUsualZones = 3;

void for_each_node_selector(PodGroup& group, const std::function<void(Selector&)>& visit) {
  visit(group.placement.node_selector);
  for (NodeTerm& term : group.placement.node_terms) visit(term.labels);
  for (std::vector<NodeTerm>& terms : group.volume_terms) {
    for (NodeTerm& term : terms) visit(term.labels);
  }
}

void for_each_topology_key(Placement& placement, const std::function<void(std::string&)>& visit) {
  for (PodTerm& term : placement.affinity) visit(term.topology_key);
  for (PodTerm& term : placement.anti_affinity) visit(term.topology_key);
  for (Spread& spread : placement.spreads) {
    if (spread.required) visit(spread.topology_key);
  }
}

bool is_known_without_nodes(const std::string& key) {
  return key == kZoneLabel || key.ends_with("kubernetes.io/os") ||
         key.ends_with("kubernetes.io/arch") || key.ends_with("kubernetes.io/instance-type");
}

}  // namespace

void use_one_zone_label(Demand& demand, const Pool& pool) {
  const auto rename = [&](std::string& key) {
    if (!key.ends_with("/zone") || key == kZoneLabel) return;
    const auto differs = [&](const Node* node) {
      const std::string* own = node->meta.labels.find(key);
      const std::string* usual = node->meta.labels.find(kZoneLabel);
      return own != nullptr && usual != nullptr && *own != *usual;
    };
    if (std::ranges::none_of(pool.nodes, differs)) key = kZoneLabel;
  };
  for (PodGroup& group : demand.groups) {
    for_each_topology_key(group.placement, rename);
    for_each_node_selector(group, [&](Selector& selector) {
      for (Requirement& requirement : selector.requirements) rename(requirement.key);
    });
  }
}

void assume_unknown_nodes(PoolDemand& pool) {
  std::set<std::string> assumed;
  std::set<std::string> zones;
  bool needs_zones = false;
  for (PodGroup& group : pool.demand.groups) {
    for_each_topology_key(
        group.placement, [&](std::string& key) { needs_zones = needs_zones || key == kZoneLabel; });
    for_each_node_selector(group, [&](Selector& selector) {
      for (Requirement& requirement : selector.requirements) {
        const bool is_in = requirement.op == Requirement::Operator::kIn;
        if (requirement.key == kZoneLabel) {
          needs_zones = true;
          if (is_in) zones.insert(requirement.values.begin(), requirement.values.end());
        } else if (!is_known_without_nodes(requirement.key)) {
          assumed.insert(excerpt(requirement.key));
          // Not erased, since a term with no requirement matches no node.
          requirement = {"kubernetes.io/os", Requirement::Operator::kExists};
        }
      }
    });
  }
  if (!assumed.empty()) {
    pool.not_modelled.push_back("No nodes were read, so they are taken to meet every rule on " +
                                some_of(assumed) + ".");
  }
  if (!needs_zones) return;
  if (zones.empty()) {
    while (zones.size() < kUsualZones) zones.insert(fmt::format("zone-{}", zones.size() + 1));
  }
  pool.zones.assign(zones.begin(), zones.end());
  pool.not_modelled.push_back(fmt::format("No nodes were read, so the pool is taken to span {}.",
                                          count_of(std::ssize(zones), "zone")));
}

}  // namespace snug
