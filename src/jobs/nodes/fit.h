#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/warnings.h"
#include "config/catalogue.h"
#include "config/platform.h"
#include "config/rates.h"
#include "kube/workload.h"
#include "sizing/advice.h"

namespace snug {

// Some of a pool's pods, summed.
struct PoolLoad {
  int pods = 0;
  Total requested;     // Today.
  Total suggested;     // The same as today where there is no suggestion.
  Total out_of_reach;  // The change that `suggested` leaves out: the team cannot make it.
  // The mean over the history, of the pods that have one.
  std::optional<PerResource<double>> used;
  int pods_without_history = 0;
};

struct StrandedPods {
  WorkloadKey workload;
  int pods = 0;
  std::string reason;  // Follows the workload's name.

  std::string sentence() const {
    return workload.text() + " (" + count_of(pods, "pod") + ") " + reason + ".";
  }
};

// How full a node is.
struct NodeLoad {
  Total allocatable;
  Total requested;
  int pods = 0;
};

struct FilledNode {
  std::string zone;
  Total requested;  // With DaemonSets, as is `pods`.
  Total by_daemons;
  int pods = 0;
};

// The pool on nodes of one type.
struct FitOption {
  std::string instance;
  bool is_todays = false;
  Node node;           // One of them, but for its hostname and zone.
  std::string origin;  // Of its allocatable, in words.
  int max_pods = 0;
  std::vector<std::string> zones;  // The nodes take them in turn.

  // If there are any, no count holds the pool, and every figure below leaves them out.
  std::vector<StrandedPods> stranded;
  int lower_bound = 0;
  int count = 0;
  std::string binds;
  std::optional<int> count_for_any_order;  // These two are nothing if more nodes do not help.
  std::optional<int> count_to_survive_loss;
  std::optional<int> count_at_hpa_maximum;  // Also nothing if no HPA can add a pod.
  std::vector<FilledNode> fills;

  std::optional<double> monthly_per_node;
  std::vector<std::string> cautions;  // Sentences.

  std::optional<int> to_buy() const {
    return stranded.empty() ? std::optional(count) : std::nullopt;
  }
  // For the pods that are not stranded.
  std::optional<double> monthly_for_placed() const {
    return monthly_per_node ? std::optional(count * *monthly_per_node) : std::nullopt;
  }
  std::optional<double> monthly() const { return to_buy() ? monthly_for_placed() : std::nullopt; }
};

struct PoolFit {
  std::string name;
  int nodes = 0;
  std::map<std::string, int> instances;  // Today's nodes by type, which may be empty.
  std::vector<NodeLoad> todays_nodes;
  bool spot = false;
  Total allocatable;
  std::optional<double> monthly;
  PoolLoad workloads;
  PoolLoad daemons;    // With static pods that every node has. With no nodes, one node's.
  int waiting = 0;     // Of `workloads.pods`, those that are on no node yet.
  int hpa_growth = 0;  // The pods that HPAs could add.
  std::vector<FitOption> options;
  std::vector<std::string> not_modelled;  // Sentences, as are the notes.
  std::vector<std::string> notes;

  double out_of_reach(Resource which) const {
    return static_cast<double>(workloads.out_of_reach[which]) +
           static_cast<double>(daemons.out_of_reach[which]);
  }
  std::optional<double> monthly_change(const FitOption& option) const {
    return monthly && option.monthly() ? std::optional(*option.monthly() - *monthly) : std::nullopt;
  }
};

struct Fit {
  bool uses_suggested = false;
  std::vector<PoolFit> pools;
  std::vector<StrandedPods> in_no_pool;
  Pricing pricing;
};

struct FitRequest {
  // It picks the pools to show, and never takes a pod out of one.
  Scope scope;
  std::vector<std::string> instances;  // Empty for the cheapest few.
  // The suggestions to pack with. Nothing for current requests.
  std::optional<std::span<const Advice>> advice;
  PlatformChoice platforms;
  Prices prices;
};

// The ClusterState must hold every namespace. Throws Error for an unknown pool or node type, and
// when there is no pool to size.
Fit fit_pools(const ClusterState& state, const FitRequest& request, Warnings& warnings);

}  // namespace snug
