#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/platform.h"
#include "kube/coredns_memory.h"
#include "kube/eks/addon.h"

namespace snug {

enum class DnsProvider : std::uint8_t { kNone, kEks, kAks, kGke };
// Empty for none.
constexpr std::string_view name_of(DnsProvider provider) {
  constexpr std::string_view kNames[] = {"", "EKS", "AKS", "GKE"};
  return kNames[static_cast<int>(provider)];
}

// What sets the number of replicas.
enum class DnsScaler : std::uint8_t { kUnknown, kNone, kEks, kProportional, kHpa };

constexpr std::string_view name_of(DnsScaler scaler) {
  constexpr std::string_view kNames[] = {"unknown", "none", "EKS",
                                         "cluster-proportional-autoscaler", "HPA"};
  return kNames[static_cast<int>(scaler)];
}

// How a cluster's DNS is run, from its objects, the EKS add-on's configuration or both. It points
// into the ClusterState that it was made from.
struct DnsSetup {
  WorkloadKey key;
  const Workload* workload = nullptr;   // Null for an add-on that is known by its values alone.
  const ClusterState* state = nullptr;  // Null then too.
  Origin origin;
  DnsProvider provider = DnsProvider::kNone;
  bool on_fargate = false;

  Labels pod_labels;
  Placement placement;
  UpdateStrategy strategy;
  Container server;
  int replicas = 1;
  int fewest_replicas = 1;  // That an autoscaler would go down to.

  DnsScaler scaler = DnsScaler::kUnknown;
  const Hpa* hpa = nullptr;
  std::string scaling_config;  // The proportional autoscaler's ConfigMap.
  std::optional<ScalingRule> scaling_rule;

  std::optional<bool> has_budget;
  std::optional<DisruptionBudget> budget;

  std::vector<const Node*> nodes;               // All of the cluster's, if they were read.
  std::map<std::string, int> replicas_by_node;  // Of those that are placed.
  ObjectCounts counts;

  Addon addon;
  const Meta* declared = nullptr;  // The add-on's Deployment, if a source declares the add-on.
  CheckedValues values;

  // The provider puts back any change to the Deployment.
  bool is_locked() const { return provider == DnsProvider::kAks || provider == DnsProvider::kGke; }
  bool has_own_scaler() const {
    return scaler == DnsScaler::kProportional || scaler == DnsScaler::kHpa;
  }
  // Empty if unknown.
  std::string addon_version() const { return addon.version ? addon.version->text() : ""; }
  bool needs_newer_addon() const;
  // The lowest version with autoscaling, where snug's table knows one above the add-on's.
  std::optional<AddonVersion> addon_upgrade() const;
  // Its admitted pod, with `server` in it.
  PodSpec pod() const;
  std::optional<DnsMemory> memory() const { return dns_memory(server, counts); }
  // The server's limit, or on Fargate what the billed size holds if that is less.
  Amount memory_limit() const;
  bool lacks_memory() const;
};

// One for each DNS Deployment in scope, and for each add-on that the sources declare. Given the
// add-on's values, there is one even with no objects.
std::vector<DnsSetup> find_dns_setups(const ClusterState& state, const PlatformChoice& platform,
                                      const Addon& addon = {});

constexpr std::string_view kHostname = "kubernetes.io/hostname";

// How firmly the scheduler keeps the replicas on different nodes.
enum class Spreading : std::uint8_t { kNone, kPreferred, kRequired, kFargate };

constexpr std::string_view name_of(Spreading spreading) {
  constexpr std::string_view kNames[] = {"none", "preferred", "required", "fargate"};
  return kNames[static_cast<int>(spreading)];
}

// By the pods' rules alone, so never kFargate, where each pod has a machine of its own.
Spreading spreading_of(const DnsSetup& setup);

// Whether the term is about the DNS pods themselves.
bool is_about_itself(const PodTerm& term, const DnsSetup& setup);

// A rule that allows one replica for each value of a node label.
struct DnsExclusion {
  std::string topology_key;
  bool across_versions = true;  // So that a new pod cannot start beside an old one.
  std::optional<int> room;      // For how many replicas. Nothing if the nodes are unknown.
};
// The one with the least room.
std::optional<DnsExclusion> tightest_exclusion(const DnsSetup& setup);

// How many nodes could take a replica now. Nothing if they are unknown.
std::optional<int> eligible_nodes(const DnsSetup& setup);

}  // namespace snug
