#include <algorithm>
#include <map>
#include <random>

#include "kube/node.h"
#include "sizing/backtest.h"

namespace snug {
namespace {

using Copies = std::vector<const PackedContainer*>;

// std::shuffle differs between libraries, and the result must not.
void shuffle(Copies& copies, unsigned seed) {
  std::mt19937 random(seed);
  for (std::size_t left = copies.size(); left > 1; --left) {
    std::swap(copies[left - 1], copies[random() % left]);
  }
}

std::vector<Copies> pack(const Copies& copies, Bytes node_memory) {
  std::vector<Copies> nodes;
  std::multimap<Bytes, std::size_t> by_room;
  for (const PackedContainer* copy : copies) {
    auto fullest = by_room.lower_bound(copy->request);
    if (fullest == by_room.end()) {
      fullest = by_room.emplace(node_memory, nodes.size());
      nodes.emplace_back();
    }
    const auto [room, node] = *fullest;
    by_room.erase(fullest);
    nodes[node].push_back(copy);
    // The pod limit is what spreads out containers that request nothing.
    if (std::ssize(nodes[node]) < kUsualMaxPods) by_room.emplace(room - copy->request, node);
  }
  return nodes;
}

std::vector<double> load_of(const Copies& node) {
  std::vector<double> load(node.front()->peaks.size());
  for (const PackedContainer* one : node) {
    const auto most = static_cast<double>(one->limit.value_or(kMaxAmount));
    for (std::size_t hour = 0; hour < load.size(); ++hour) {
      load[hour] += std::min<double>(one->peaks[hour], most);
    }
  }
  return load;
}

}  // namespace

std::vector<std::vector<float>> aligned_peaks(std::span<const Summary* const> summaries,
                                              std::span<const ScoredContainer> containers) {
  std::vector<Timestamp> starts;
  Seconds longest = 0;
  for (const ScoredContainer& container : containers) {
    starts.push_back(container.test.start);
    longest = std::max(longest, container.test.end - container.test.start);
  }
  std::ranges::sort(starts);
  // Every container's test days are moved to begin within a day after this.
  const Timestamp first = (starts[starts.size() / 2] - kDay / 2) / kHour * kHour;

  std::vector<std::vector<float>> all;
  for (std::size_t i = 0; i < containers.size(); ++i) {
    const Window test = containers[i].test;
    const Seconds offset = ((test.start - first) % kDay + kDay) % kDay;
    std::vector<float>& peaks = all.emplace_back((longest + kDay) / kHour + 1);
    for (const Period& period : summaries[i]->periods) {
      if (period.start() < test.start || period.end() > test.end) continue;
      float& peak = peaks[(period.start() - test.start + offset) / kHour];
      peak = std::max(peak, period.memory_peak);
    }
  }
  return all;
}

NodeRisk node_risk(std::span<const PackedContainer> packed, Bytes node_memory) {
  NodeRisk risk;
  Copies copies;
  for (const PackedContainer& one : packed) {
    if (one.request > node_memory) {
      risk.too_large += one.copies;
    } else {
      copies.insert(copies.end(), one.copies, &one);
    }
  }
  double hours = 0;
  double hours_out = 0;
  for (unsigned seed = 1; seed <= kArrangements; ++seed) {
    shuffle(copies, seed);
    for (const Copies& node : pack(copies, node_memory)) {
      risk.nodes += 1.0 / kArrangements;
      for (const double load : load_of(node)) {
        hours += load > 0 ? 1 : 0;
        hours_out += load > static_cast<double>(node_memory) ? 1 : 0;
      }
    }
  }
  if (hours > 0) risk.hours_out = hours_out / hours;
  return risk;
}

}  // namespace snug
