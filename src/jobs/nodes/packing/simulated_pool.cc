#include "nodes/packing/simulated_pool.h"

#include <algorithm>
#include <bit>

namespace snug {
namespace {

// The scheduler stops looking once it has found at least this many nodes that fit.
constexpr int kNodesInPart = 100;
constexpr int kAmountBits = 30;

}  // namespace

SimulatedPool::SimulatedPool(const Layout& layout, int nodes)
    : layout_(layout), nodes_of_(layout.compiled.sets.size()) {
  divide(nodes);
  shifts_.resize(layout.allocatable.size());
  free_.resize(shifts_.size() * stride());
  requests_.resize(layout.compiled.requests.size());
  for (std::size_t resource = 0; resource < shifts_.size(); ++resource) scale(resource);
  for (const Resource which : kResources) prepare_scores(which);
}

void SimulatedPool::scale(std::size_t resource) {
  const auto whole = static_cast<std::uint64_t>(layout_.allocatable[resource]);
  const int shift = std::max(static_cast<int>(std::bit_width(whole)) - kAmountBits, 0);
  shifts_[resource] = shift;
  for (int node = 0; node < size(); ++node) {
    const std::int64_t amount = layout_.zones[zone_of_[node]].free[resource];
    free_[resource * stride() + node] = static_cast<std::int32_t>(amount >> shift);
  }
  // Rounding must not keep a pod off a node that it fills exactly.
  std::int64_t most = 1;
  for (const ZoneLayout& zone : layout_.zones) most = std::max(most, zone.free[resource] >> shift);
  for (std::size_t group = 0; group < layout_.counts.size(); ++group) {
    const std::int64_t units = ((layout_.compiled.request(group, resource) - 1) >> shift) + 1;
    requests_[group * shifts_.size() + resource] = static_cast<std::int32_t>(std::min(units, most));
  }
}

void SimulatedPool::prepare_scores(Resource which) {
  const std::size_t column = which == Resource::kCpu ? kCpuColumn : kMemoryColumn;
  const float percent =
      100 / static_cast<float>(std::max<std::int64_t>(layout_.allocatable[column], 1));
  percent_per_unit_[which] = percent * static_cast<float>(1 << shifts_[column]);
  for (const Total& scored : layout_.compiled.scored_requests) {
    scored_percent_[which].push_back(static_cast<float>(scored[which]) * percent);
  }
  for (const NodeRange& range : ranges_) {
    float left = 100;
    for (const int daemon : layout_.zones[range.zone].daemons)
      left -= scored_percent(daemon, which);
    scored_free_[which].resize(range.end, left);
  }
}

void SimulatedPool::divide(int nodes) {
  const int zones = layout_.zone_count();
  parts_ = std::max(nodes / kNodesInPart, 1);
  for (int zone = 0; zone < zones; ++zone) nodes_in_.push_back((nodes + zones - 1 - zone) / zones);
  for (int part = 0; part < parts_; ++part) {
    for (int zone = 0; zone < zones; ++zone) {
      const int begin = size();
      zone_of_.resize(begin + (nodes_in_[zone] + parts_ - 1 - part) / parts_, zone);
      ranges_.push_back({zone, begin, size()});
    }
  }
}

void SimulatedPool::charge(PlacedPod pod, int sign) {
  for (std::size_t resource = 0; resource < shifts_.size(); ++resource) {
    free_[resource * stride() + pod.node] -= sign * request(pod.group, resource);
  }
  for (const Resource which : kResources) {
    scored_free_[which][pod.node] -= static_cast<float>(sign) * scored_percent(pod.group, which);
  }
}

void SimulatedPool::place(int group, int node) {
  charge(placed_.emplace_back(PlacedPod{group, node}), 1);
  for (const int set : layout_.compiled.groups[group].sets) {
    if (nodes_of_[set].empty()) nodes_of_[set].reserve(layout_.counts[group]);
    nodes_of_[set].push_back(node);
  }
}

void SimulatedPool::undo_until(std::size_t pods) {
  for (; placed_.size() > pods; placed_.pop_back()) {
    charge(placed_.back(), -1);
    for (const int set : layout_.compiled.groups[placed_.back().group].sets)
      nodes_of_[set].pop_back();
  }
}

void SimulatedPool::lose(int node) {
  if (lost_ >= 0) ++nodes_in_[zone_of_[lost_]];
  lost_ = node;
  --nodes_in_[zone_of_[lost_]];
}

bool SimulatedPool::has_empty_node_in_every_zone() const {
  std::vector<bool> used(size());
  for (const PlacedPod& pod : placed_) used[pod.node] = true;
  ZoneMask zones = 0;
  for (int node = 0; node < size(); ++node) {
    if (!used[node] && node != lost_) zones |= ZoneMask{1} << zone_of_[node];
  }
  return std::popcount(zones) == layout_.zone_count();
}

std::vector<FilledNode> SimulatedPool::fills() const {
  std::vector<FilledNode> fills;
  for (const int zone : zone_of_) {
    const ZoneLayout& place = layout_.zones[zone];
    const Total daemons{layout_.allocatable[kCpuColumn] - place.free[kCpuColumn],
                        layout_.allocatable[kMemoryColumn] - place.free[kMemoryColumn]};
    fills.push_back({place.name, daemons, daemons, static_cast<int>(place.daemons.size())});
  }
  for (const auto& [group, node] : placed_) {
    ++fills[node].pods;
    for (const Resource which : kResources) {
      fills[node].requested[which] += layout_.compiled.demand.groups[group].requests[which];
    }
  }
  std::ranges::stable_sort(fills, {}, &FilledNode::zone);
  return fills;
}

}  // namespace snug
