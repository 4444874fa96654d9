#pragma once

#include <string>
#include <vector>

#include "kube/node.h"

namespace snug {

struct Toleration {
  std::string key;
  std::string value;
  std::string effect;
  bool any_value = false;

  bool tolerates(const Taint& taint) const;
  bool operator==(const Toleration&) const = default;
};

// One of the alternatives of a required node affinity.
struct NodeTerm {
  Selector labels;
  Selector fields;  // Over `metadata.name`.

  bool operator==(const NodeTerm&) const = default;
};

// Where a pod may run.
struct Placement {
  Selector node_selector;
  std::vector<NodeTerm> node_terms;  // Any one must match, if there are any.
  std::vector<Toleration> tolerations;

  // By the node selector and the required node affinity.
  bool selects(const Node& node) const;
  // Every taint that keeps pods out.
  bool tolerates(const Node& node) const;
  bool allows(const Node& node) const { return selects(node) && tolerates(node); }
  bool operator==(const Placement&) const = default;
};

Placement read_placement(const Doc& pod_spec);

}  // namespace snug
