#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/settings.h"
#include "sizing/advice.h"

namespace snug {

// The name under which today's requests are scored beside the strategies.
constexpr std::string_view kCurrent = "current";

// Nodes packed by memory request, over the test days.
struct NodeRisk {
  double nodes = 0;      // The mean over the arrangements.
  double hours_out = 0;  // The share of node-hours in which the peaks passed the node's memory.
  int too_large = 0;     // Copies that request more than a node has, and are left out.
};

// One strategy, or today's requests, over all the containers that were scored.
struct StrategyScore {
  std::string name;
  Score total;
  NodeRisk node_risk;
};

struct ScoredContainer {
  ContainerKey key;
  Window test;                // When its test days begin and end.
  std::vector<Score> scores;  // One for each entrant.
};

struct Backtest {
  int learn_days = 0;
  int test_days = 0;   // The most that any container has, a part day included.
  std::string chosen;  // The strategy in use.
  Bytes node_memory = 0;
  bool node_from_cluster = false;
  int arrangements = 0;
  std::vector<StrategyScore> entrants;
  std::vector<ScoredContainer> containers;
  std::vector<ContainerKey> too_short;
  std::vector<ContainerKey> unread;  // Their history could not be read.
};

// Scores every strategy, and today's requests if they are known. `settings` shape only the strategy
// that they name, so the others keep to their published rules. Throws Error if no container has
// enough history.
Backtest backtest(const ClusterState& state, const Settings& settings);

constexpr int kArrangements = 8;

// A container to be packed.
struct PackedContainer {
  Bytes request = 0;
  Amount limit;  // It is killed there, so it never takes more from its node.
  int copies = 1;
  std::span<const float> peaks;  // For each hour, alike for all; 0 with no data.
};

// The hourly memory peaks within each container's test days. Each is moved by whole days to where
// most of them are, so that times of day line up and containers that began together stay together.
std::vector<std::vector<float>> aligned_peaks(std::span<const Summary* const> summaries,
                                              std::span<const ScoredContainer> containers);

// Packs them in seeded random orders, each onto the fullest node that has room.
NodeRisk node_risk(std::span<const PackedContainer> packed, Bytes node_memory);

}  // namespace snug
