#include "nodes/packing/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

using Kind = PlacementRule::Kind;

constexpr std::int64_t kAmpleDisk = std::int64_t{1} << 56;
constexpr std::size_t kMostZones = 64;

void put_label(Node& node, std::string_view key, const std::string& value) {
  auto& entries = node.meta.labels.entries.edit();
  std::erase_if(entries, [&](const auto& entry) { return entry.first == key; });
  entries.emplace_back(key, value);
}

Node new_node(Node node, const std::string& zone) {
  node.meta.name = "(new node)";
  put_label(node, kHostnameLabel, node.meta.name);
  if (zone.empty()) return node;
  for (const std::string_view key : kZoneLabels) {
    // Outside availability zones, AKS leaves its disk driver's label empty, and volumes ask for
    // that.
    const std::string* own = node.meta.labels.find(key);
    if (own == nullptr || !own->empty()) put_label(node, key, zone);
  }
  return node;
}

std::int64_t other_allocatable(const Node& node, const std::string& name) {
  const auto found = node.other_allocatable.find(name);
  if (found != node.other_allocatable.end()) return found->second;
  if (name == "pods") return kUsualMaxPods;
  return name == "ephemeral-storage" ? kAmpleDisk : 0;
}

bool reaches_volumes(const PodGroup& group, const Node& node) {
  return std::ranges::all_of(group.volume_terms, [&](const std::vector<NodeTerm>& terms) {
    return Placement{.node_terms = terms}.selects(node);
  });
}

std::string label_obstacle(const PodGroup& group, const Node& node) {
  if (!group.placement.selects(node)) {
    return "has a node selector or node affinity that these nodes do not match";
  }
  if (!group.placement.tolerates(node)) return "does not tolerate the taints of these nodes";
  return "has a volume that these nodes cannot reach";
}

std::string shortage(const std::string& name, std::size_t resource, std::int64_t need,
                     std::int64_t free) {
  if (resource == kPodsColumn) return "finds a node's pod limit used up by DaemonSets";
  const auto amount = [&](std::int64_t value) {
    if (resource == kCpuColumn) return format_cpu(static_cast<double>(value));
    const bool bytes =
        resource == kMemoryColumn || name == "ephemeral-storage" || name.starts_with("hugepages-");
    return bytes ? format_memory(static_cast<double>(value)) : std::to_string(value);
  };
  return fmt::format("needs {} {}, and a node has {} free", amount(need), name,
                     free == 0 ? "none" : amount(free));
}

// Why an empty node with the right labels does not take the pod. Empty if it does.
std::string obstacle(const Layout& layout, int group, int zone) {
  const CompiledDemand& compiled = layout.compiled;
  const ZoneLayout& place = layout.zones[zone];
  for (std::size_t resource = 0; resource < place.free.size(); ++resource) {
    const std::int64_t need = compiled.request(group, resource);
    if (need > place.free[resource]) {
      return shortage(compiled.resources[resource], resource, need, place.free[resource]);
    }
  }
  for (const PlacementRule& rule : compiled.groups[group].rules) {
    if (!rule.required()) continue;
    if (place.domains[rule.key] == nullptr) {
      if (rule.kind == Kind::kAvoid) continue;
      return fmt::format("needs the label {} for its {}, and these nodes lack it",
                         compiled.keys[rule.key], rule.what);
    }
    if (rule.kind == Kind::kAvoid && layout.daemons_in(rule.set, zone) > 0) {
      return fmt::format("clashes with a DaemonSet on every node ({})", rule.what);
    }
  }
  return {};
}

void match_labels(Layout& layout) {
  const auto& groups = layout.compiled.demand.groups;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const int like = layout.compiled.groups[group].like;
    layout.selected[group] = layout.selected[like];
    layout.allowed[group] = layout.allowed[like];
    for (int zone = 0; like == group && zone < layout.zone_count(); ++zone) {
      const Node& node = layout.zones[zone].node;
      if (!groups[group].placement.selects(node)) continue;
      layout.selected[group] |= ZoneMask{1} << zone;
      if (groups[group].placement.tolerates(node) && reaches_volumes(groups[group], node)) {
        layout.allowed[group] |= ZoneMask{1} << zone;
      }
    }
  }
}

void start_daemon(Layout& layout, int group) {
  std::string reason;
  for (int zone = 0; zone < layout.zone_count(); ++zone) {
    if (!has_zone(layout.allowed[group], zone)) continue;
    if (std::string why = obstacle(layout, group, zone); !why.empty()) {
      reason = std::move(why);
      continue;
    }
    ZoneLayout& place = layout.zones[zone];
    place.daemons.push_back(group);
    for (std::size_t resource = 0; resource < place.free.size(); ++resource) {
      place.free[resource] -= layout.compiled.request(group, resource);
    }
  }
  if (!reason.empty()) layout.misfits.push_back({static_cast<std::size_t>(group), 1, reason});
}

void admit(Layout& layout, int group) {
  const PodGroup& pods = layout.compiled.demand.groups[group];
  std::string reason;
  for (int zone = 0; zone < layout.zone_count(); ++zone) {
    if (!has_zone(layout.allowed[group], zone)) continue;
    reason = obstacle(layout, group, zone);
    if (!reason.empty()) layout.allowed[group] &= ~(ZoneMask{1} << zone);
  }
  layout.counts[group] = pods.count;
  if (layout.allowed[group] != 0) return;
  if (reason.empty()) {
    // Speak of a zone that the pod selects, if there is one.
    int zone = layout.zone_count() - 1;
    while (zone > 0 && !has_zone(layout.selected[group], zone)) --zone;
    reason = label_obstacle(pods, layout.zones[zone].node);
  }
  layout.leave_out({static_cast<std::size_t>(group), pods.count, reason});
}

}  // namespace

Layout::Layout(const CompiledDemand& demand, const NodeShape& shape)
    : compiled(demand),
      allocatable{shape.node.allocatable.cpu, shape.node.allocatable.memory},
      zones(std::clamp<std::size_t>(shape.zones.size(), 1, kMostZones)),
      selected(demand.groups.size()),
      allowed(demand.groups.size()),
      counts(demand.groups.size()) {
  for (std::size_t resource = kPodsColumn; resource < compiled.resources.size(); ++resource) {
    allocatable.push_back(other_allocatable(shape.node, compiled.resources[resource]));
  }
  for (std::int64_t& amount : allocatable) amount = std::clamp<std::int64_t>(amount, 0, kAmpleDisk);
  for (int zone = 0; zone < zone_count(); ++zone) {
    ZoneLayout& place = zones[zone];
    if (!shape.zones.empty()) place.name = shape.zones[zone];
    place.node = new_node(shape.node, place.name);
    place.free = allocatable;
    for (const auto& key : compiled.keys) place.domains.push_back(place.node.meta.labels.find(key));
  }
  for (const auto& key : compiled.keys) is_zonal.push_back(has(kZoneLabels, key));
  match_labels(*this);
  const auto& groups = compiled.demand.groups;
  for (int group = 0; group < std::ssize(groups); ++group) {
    if (groups[group].daemon) start_daemon(*this, group);
  }
  for (int group = 0; group < std::ssize(groups); ++group) {
    if (!groups[group].daemon && groups[group].count > 0) admit(*this, group);
  }
}

int Layout::daemons_in(int set, int zone) const {
  if (!compiled.sets[set].has_daemons) return 0;
  return static_cast<int>(std::ranges::count_if(zones[zone].daemons, [&](int daemon) {
    return std::ranges::binary_search(compiled.groups[daemon].sets, set);
  }));
}

void Layout::leave_out(Misfit misfit) {
  counts[misfit.group] -= misfit.count;
  const auto at = std::ranges::lower_bound(misfits, misfit.group, {}, &Misfit::group);
  if (at != misfits.end() && at->group == misfit.group) {
    at->count += misfit.count;
  } else {
    misfits.insert(at, std::move(misfit));
  }
}

Binding resource_binding(const CompiledDemand& compiled, std::size_t resource) {
  return resource == kPodsColumn ? "pod count" : compiled.resources[resource];
}

Binding rule_binding(const CompiledDemand& compiled, std::string_view what, int group) {
  return fmt::format("{} of {}", what, compiled.demand.groups[group].name);
}

}  // namespace snug
