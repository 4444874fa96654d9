#pragma once

#include <span>
#include <vector>

#include "sizing/backtest.h"

namespace snug {

constexpr int kArrangements = 8;

// A container to be packed.
struct Tenant {
  Bytes request = 0;
  Amount limit;  // It is killed there, so it never takes more from its node.
  int copies = 1;
  std::span<const float> peaks;  // For each hour, alike for all tenants; 0 with no data.
};

// The hourly memory peaks within each container's test days. Each is moved by whole days to where
// most of them are, so that times of day line up and containers that began together stay together.
std::vector<std::vector<float>> aligned_peaks(std::span<const Summary* const> summaries,
                                              std::span<const ScoredContainer> containers);

// Packs the tenants in seeded random orders, each onto the fullest node that has room.
NodeRisk node_risk(std::span<const Tenant> tenants, Bytes node_memory);

}  // namespace snug
