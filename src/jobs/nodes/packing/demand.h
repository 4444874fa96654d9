#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/pod_spec.h"

// What is to be packed, and onto what.
namespace snug {

// What the scheduler counts for a container with no request, when it ranks nodes.
inline constexpr Total kScoredWhenUnset{.cpu = 100, .memory = 200 << 20};

// Pods that the scheduler cannot tell apart.
struct PodGroup {
  std::string name;  // For messages, such as "shop/Deployment/web".
  std::string ns;
  Labels labels;
  Total requests;
  std::optional<Total> scored_requests;  // With `kScoredWhenUnset` for each container.
  OtherResources other_requests;
  Placement placement;
  std::vector<std::vector<NodeTerm>> volume_terms;  // `Volume::node_terms` of each bound volume.
  int count = 1;
  bool daemon = false;  // One on each node that it selects and tolerates, whatever `count` is.
  // The scheduler spreads the pods of a ReplicaSet, a StatefulSet or a Service unasked.
  bool spread_by_default = true;
};

// One pod of an admitted spec: its requests of all three kinds, and its placement.
PodGroup pod_group_of(const PodSpec& admitted_spec);

// A pod that stays where it is.
struct OutsidePod {
  std::string ns;
  Labels labels;
  std::vector<PodTerm> anti_affinity;
};

// A node of another pool. It takes no pod, but it and its pods count in rules about zones.
struct OutsideNode {
  Node node;
  std::vector<OutsidePod> pods;
};

struct Demand {
  std::vector<PodGroup> groups;
  std::vector<OutsideNode> outside;
};

// The nodes to buy, all alike but for their names and zones.
struct NodeShape {
  // Its allocatable (`pods` too, or the usual number), labels and taints. The packer sets the
  // hostname and zone labels.
  Node node;
  std::vector<std::string> zones;  // Node i is in zone i modulo their number. May be empty.
};

}  // namespace snug
