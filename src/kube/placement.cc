#include "kube/placement.h"

#include <algorithm>

namespace snug {

bool Toleration::tolerates(const Taint& taint) const {
  return (effect.empty() || effect == taint.effect) && (key.empty() || key == taint.key) &&
         (any_value || value == taint.value);
}

bool Placement::selects(const Node& node) const {
  const auto term_matches = [&](const NodeTerm& term) {
    const auto& by_name = term.fields.requirements;
    if (term.labels.requirements.empty() && by_name.empty()) return false;
    return term.labels.matches(node.meta.labels) &&
           std::ranges::all_of(by_name,
                               [&](const auto& is) { return is.accepts(&node.meta.name); });
  };
  return node_selector.matches(node.meta.labels) &&
         (node_terms.empty() || std::ranges::any_of(node_terms, term_matches));
}

bool Placement::tolerates(const Node& node) const {
  return std::ranges::all_of(node.taints, [&](const Taint& taint) {
    return taint.effect == "PreferNoSchedule" ||
           std::ranges::any_of(tolerations, [&](const auto& own) { return own.tolerates(taint); });
  });
}

Placement read_placement(const Doc& pod_spec) {
  Placement placement{.node_selector = read_equalities(pod_spec["nodeSelector"])};
  for (const Doc& term :
       pod_spec.at_path("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution."
                        "nodeSelectorTerms")) {
    placement.node_terms.push_back(
        {read_expressions(term["matchExpressions"]), read_expressions(term["matchFields"])});
  }
  for (const Doc& toleration : pod_spec["tolerations"]) {
    placement.tolerations.push_back({toleration["key"].text(), toleration["value"].text(),
                                     toleration["effect"].text(),
                                     toleration["operator"].text() == "Exists"});
  }
  return placement;
}

}  // namespace snug
