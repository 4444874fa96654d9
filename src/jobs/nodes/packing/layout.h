#pragma once

#include <vector>

#include "nodes/packing/constraints.h"
#include "nodes/packing/packing.h"

namespace snug {

using ZoneMask = std::uint64_t;

constexpr bool has_zone(ZoneMask zones, int zone) { return ((zones >> zone) & 1) != 0; }

// A new node of one zone, once its DaemonSets run.
struct ZoneLayout {
  std::string name;
  Node node;
  std::vector<int> daemons;
  std::vector<std::int64_t> free;           // By `CompiledDemand::resources`.
  std::vector<const std::string*> domains;  // Its value of each topology key, if it has one.
};

// A demand set against one shape: what holds for any number of nodes.
struct Layout {
  Layout(const CompiledDemand& demand, const NodeShape& shape);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  int zone_count() const { return static_cast<int>(zones.size()); }
  // The pods of a set that every node of the zone starts with.
  int daemons_in(int set, int zone) const;
  void leave_out(Misfit misfit);

  const CompiledDemand& compiled;
  std::vector<std::int64_t> allocatable;
  std::vector<ZoneLayout> zones;  // One, with no name, for a shape without zones.
  std::vector<bool> is_zonal;     // Whether the zones differ in each topology key.
  // For each group: the zones that its node affinity selects, those where an empty node takes it,
  // and its pods to place, which leaves out DaemonSets and misfits.
  std::vector<ZoneMask> selected;
  std::vector<ZoneMask> allowed;
  std::vector<int> counts;
  std::vector<Misfit> misfits;
};

Binding resource_binding(const CompiledDemand& compiled, std::size_t resource);
Binding rule_binding(const CompiledDemand& compiled, std::string_view what, int group);

// A number of nodes below which the layout's pods cannot be placed, in any order by any scheduler.
NodeBound bound_of(const Layout& layout);

}  // namespace snug
