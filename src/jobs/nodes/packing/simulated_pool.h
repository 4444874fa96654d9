#pragma once

#include <span>
#include <vector>

#include "nodes/packing/layout.h"

namespace snug {

// Neighbouring nodes of one zone.
struct NodeRange {
  int zone = 0;
  int begin = 0;
  int end = 0;
};

struct PlacedPod {
  int group = 0;
  int node = 0;
};

// The nodes of one simulated pool and what is on them, as arrays that loops vectorize over.
class SimulatedPool {
 public:
  SimulatedPool(const Layout& layout, int nodes);

  const Layout& layout() const { return layout_; }
  int size() const { return static_cast<int>(zone_of_.size()); }
  int zone_of(int node) const { return zone_of_[node]; }
  int nodes_in(int zone) const { return nodes_in_[zone]; }
  // The scheduler looks at only a part of a large cluster for each pod. Each part has a range of
  // every zone.
  int parts() const { return parts_; }
  std::span<const NodeRange> ranges() const { return ranges_; }
  std::span<const NodeRange> ranges_of(int part) const {
    return ranges().subspan(part * nodes_in_.size(), nodes_in_.size());
  }

  // In a unit of the resource's own, which keeps amounts within 32 bits and rounds against the pod.
  std::int32_t request(int group, std::size_t resource) const {
    return requests_[group * shifts_.size() + resource];
  }
  const std::int32_t* free(std::size_t resource) const {
    return free_.data() + resource * stride();
  }
  // Percent of a node: of one unit, of what the scheduler scores a pod as, and left by that count.
  float percent_per_unit(Resource which) const { return percent_per_unit_[which]; }
  float scored_percent(int group, Resource which) const { return scored_percent_[which][group]; }
  const float* scored_free(Resource which) const { return scored_free_[which].data(); }

  const std::vector<PlacedPod>& placed() const { return placed_; }
  // The node of each pod of a set. It may be the lost one.
  const std::vector<int>& nodes_of(int set) const { return nodes_of_[set]; }
  bool has_empty_node_in_every_zone() const;
  std::vector<FilledNode> fills() const;

  void place(int group, int node);
  void undo_until(std::size_t pods);

  int lost() const { return lost_; }  // -1 if none is.
  // Takes a node away, in place of any that was lost before.
  void lose(int node);

 private:
  std::size_t stride() const { return zone_of_.size(); }
  void scale(std::size_t resource);
  void prepare_scores(Resource which);
  void divide(int nodes);
  void charge(PlacedPod pod, int sign);

  const Layout& layout_;
  int parts_ = 1;
  int lost_ = -1;
  std::vector<NodeRange> ranges_;
  std::vector<int> zone_of_;
  std::vector<int> nodes_in_;
  std::vector<int> shifts_;
  std::vector<std::int32_t> requests_;
  std::vector<std::int32_t> free_;
  PerResource<float> percent_per_unit_;
  PerResource<std::vector<float>> scored_percent_;
  PerResource<std::vector<float>> scored_free_;
  std::vector<PlacedPod> placed_;
  std::vector<std::vector<int>> nodes_of_;
};

}  // namespace snug
