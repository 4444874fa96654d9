#include <algorithm>
#include <set>

#include "base/text.h"
#include "dns/setup.h"

namespace snug {
namespace {

// The values of a label among the nodes that could take a replica.
std::optional<int> count_domains(const DnsSetup& setup, std::string_view key) {
  if (setup.nodes.empty()) return std::nullopt;
  std::set<std::string_view> domains;
  for (const Node* node : setup.nodes) {
    // A cordoned node keeps the replica that it has.
    const bool is_open = node->ready && !node->cordoned && setup.placement.allows(*node);
    if (!is_open && !setup.replicas_by_node.contains(node->meta.name)) continue;
    const std::string* value = node->meta.labels.find(key);
    domains.insert(value != nullptr ? *value : node->meta.name);
  }
  return static_cast<int>(domains.size());
}

bool selects_itself(const Spread& spread, const DnsSetup& setup) {
  return spread.selector && spread.selector->matches(setup.pod_labels);
}

// A wider skew lets the first replicas pile up, and one zone spreads nothing.
bool separates(const Spread& spread, const DnsSetup& setup) {
  return spread.required && selects_itself(spread, setup) &&
         spread.max_skew < std::max(setup.replicas, 2) &&
         (spread.topology_key == kHostname || count_domains(setup, spread.topology_key) > 1);
}

}  // namespace

bool is_about_itself(const PodTerm& term, const DnsSetup& setup) {
  const Labels of_namespace{{{"kubernetes.io/metadata.name", setup.key.ns}}};
  const bool in_namespace =
      has(term.namespaces, setup.key.ns) ||
      (term.namespace_selector ? term.namespace_selector->matches(of_namespace)
                               : term.namespaces.empty());
  return in_namespace && term.different_keys.empty() && term.selector &&
         term.selector->matches(setup.pod_labels);
}

Spreading spreading_of(const DnsSetup& setup) {
  const Placement& placement = setup.placement;
  if (tightest_exclusion(setup) ||
      std::ranges::any_of(placement.spreads, [&](auto& one) { return separates(one, setup); })) {
    return Spreading::kRequired;
  }
  const bool is_preferred =
      std::ranges::any_of(placement.preferred_anti_affinity,
                          [&](auto& term) { return is_about_itself(term, setup); }) ||
      std::ranges::any_of(placement.spreads, [&](auto& one) { return selects_itself(one, setup); });
  return is_preferred ? Spreading::kPreferred : Spreading::kNone;
}

std::optional<DnsExclusion> tightest_exclusion(const DnsSetup& setup) {
  std::vector<DnsExclusion> all;
  if (!setup.placement.host_ports.empty()) {
    all.push_back({std::string(kHostname), true, eligible_nodes(setup)});
  }
  for (const PodTerm& term : setup.placement.anti_affinity) {
    if (!is_about_itself(term, setup)) continue;
    all.push_back({term.topology_key, !has(term.same_keys, "pod-template-hash"),
                   count_domains(setup, term.topology_key)});
  }
  if (all.empty()) return std::nullopt;
  return std::ranges::min(all, {}, &DnsExclusion::room);
}

std::optional<int> eligible_nodes(const DnsSetup& setup) { return count_domains(setup, kHostname); }

}  // namespace snug
