#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "nodes/packing/packing.h"

// Every constraint between pods, reduced to a limit on how many pods of a set share a domain.
namespace snug {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
// Volumes name a zone by their driver's label.
inline constexpr std::string_view kZoneLabels[] = {
    kZoneLabel, "failure-domain.beta.kubernetes.io/zone", "topology.ebs.csi.aws.com/zone",
    "topology.disk.csi.azure.com/zone", "topology.gke.io/zone"};
inline constexpr int kUnlimited = std::numeric_limits<int>::max() / 2;

// The pods that a selector matches.
struct PodSet {
  std::vector<int> groups;   // Sorted.
  std::vector<int> outside;  // The outside node of each other pod.
  bool has_daemons = false;
};

struct PlacementRule {
  enum class Kind : std::uint8_t { kAvoid, kJoin, kSpread, kPreferAvoid, kPreferSpread };
  Kind kind = Kind::kAvoid;
  std::string_view what;  // "anti-affinity"
  int set = 0;
  int key = 0;  // In `CompiledDemand::keys`.
  bool counts_self = false;
  int max_skew = 1;
  int min_domains = 1;
  bool honours_node_affinity = false;
  bool by_default = false;
  // The set's pods on outside nodes: by domain, unless each node is one, and the fewest in any.
  std::map<std::string, int> outside;
  int outside_domains = 0;
  int outside_least = kUnlimited;

  bool per_node() const { return key == 0; }
  bool required() const { return kind < Kind::kPreferAvoid; }
};

struct GroupRules {
  std::vector<PlacementRule> rules;
  std::vector<int> sets;  // Those that it is in.
  int like = 0;           // The first group that asks the same of a node's labels and taints.
};

// Pods that may share no domain with each other or with the two lists, which also keep apart.
struct PodExclusion {
  std::string_view what;
  int key = 0;
  std::vector<int> loners;
  std::vector<int> avoiders;
  std::vector<int> avoided;
};

struct CompiledDemand {
  Demand demand;
  std::vector<GroupRules> groups;
  std::vector<PodSet> sets;
  std::vector<std::string> keys;  // Topology keys, the hostname first.
  std::vector<PodExclusion> exclusions;
  std::vector<std::string> resources;  // CPU, memory, pods, and then the others.
  std::vector<std::int64_t> requests;  // A row of `resources` for each group.
  std::vector<Total> scored_requests;

  std::int64_t request(std::size_t group, std::size_t resource) const {
    return requests[group * resources.size() + resource];
  }
};

inline constexpr std::size_t kCpuColumn = 0;
inline constexpr std::size_t kMemoryColumn = 1;
inline constexpr std::size_t kPodsColumn = 2;

CompiledDemand compile_demand(Demand demand);

}  // namespace snug
