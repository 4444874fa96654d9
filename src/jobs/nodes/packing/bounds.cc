#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "nodes/packing/layout.h"

namespace snug {
namespace {

using Groups = std::vector<int>;

// Pods smaller than this share of a node waste too little of it to be worth a closer look.
constexpr std::int64_t kSmallShare = 40;
constexpr std::size_t kMostThresholds = 12;
constexpr std::size_t kMostZoneSets = 16;

// Needs are fractions of nodes, so that the tightest resource can be told among equal counts.
int whole(double nodes) { return static_cast<int>(std::ceil(nodes * (1 - 1e-12))); }

double real(std::int64_t amount) { return static_cast<double>(amount); }

struct Size {
  std::int64_t amount;
  double pods;
};

// Both bounds reweigh the pods so that those of one node still weigh at most 1 together.

// Martello and Toth: a pod that leaves less than `least` takes the node, and smaller ones are free.
double by_big_pods(const std::vector<Size>& sizes, std::int64_t room, std::int64_t least) {
  double sum = 0;
  for (const auto& [amount, pods] : sizes) {
    if (amount >= least) sum += pods * real(amount > room - least ? room : amount);
  }
  return sum / real(room);
}

// Carlier, Clautiaux and Moukrim: a node has only so many whole slots of this size.
double by_slots(const std::vector<Size>& sizes, std::int64_t room, std::int64_t slot) {
  const std::int64_t slots = room / slot;
  double halves = 0;
  for (const auto& [amount, pods] : sizes) {
    if (amount < slot) continue;
    halves += pods * real(2 * amount > room    ? 2 * (slots - (room - amount) / slot)
                          : 2 * amount == room ? slots
                                               : 2 * (amount / slot));
  }
  return halves / real(2 * slots);
}

double by_sizes(std::vector<Size> all, std::int64_t room) {
  std::ranges::sort(all, {}, &Size::amount);
  std::vector<Size> sizes;
  for (const Size& size : all) {
    if (sizes.empty() || sizes.back().amount != size.amount) sizes.push_back({size.amount, 0});
    sizes.back().pods += size.pods;
  }
  std::vector<Size> weightiest = sizes;
  std::ranges::stable_sort(weightiest, std::greater{},
                           [](const Size& size) { return size.pods * real(size.amount); });
  weightiest.resize(std::min(weightiest.size(), kMostThresholds));
  double need = 0;
  const auto try_threshold = [&](std::int64_t threshold) {
    if (threshold < 1 || 2 * threshold > room + 1) return;
    need = std::max({need, by_big_pods(sizes, room, threshold), by_slots(sizes, room, threshold)});
  };
  for (const Size& size : weightiest) try_threshold(std::min(size.amount, room - size.amount + 1));
  for (const std::int64_t parts : {2, 3, 4, 5}) try_threshold(room / parts + 1);
  try_threshold((room + 1) / 2);
  return need;
}

class Bounder {
 public:
  explicit Bounder(const Layout& layout) : layout_(layout), compiled_(layout.compiled) {
    for (int group = 0; group < std::ssize(layout.counts); ++group) {
      if (layout.counts[group] > 0) groups_.push_back(group);
    }
  }

  NodeBound run() {
    const ZoneMask everywhere = ~ZoneMask{0} >> (64 - layout_.zone_count());
    for (std::size_t resource = 0; resource < compiled_.resources.size(); ++resource) {
      raise(need_of(groups_, everywhere, resource),
            [&] { return resource_binding(compiled_, resource); });
    }
    for (const PodExclusion& exclusion : compiled_.exclusions) bound_exclusion(exclusion);
    std::set<ZoneMask> narrow;
    for (const int group : groups_) {
      bound_spreads(group);
      const ZoneMask zones = layout_.allowed[group];
      if (zones != everywhere && narrow.size() < kMostZoneSets && narrow.insert(zones).second) {
        bound_zones(zones);
      }
    }
    return {whole(need_), binding_, layout_.misfits};
  }

 private:
  void raise(double need, const auto& binding) {
    if (need <= need_) return;
    need_ = need;
    binding_ = binding();
  }

  // A rule binds only if it asks for more whole nodes than the resources do.
  void raise_by_rule(int nodes, std::string_view what, int group) {
    if (nodes > whole(need_)) raise(nodes, [&] { return rule_binding(compiled_, what, group); });
  }

  double need_of(const Groups& groups, ZoneMask zones, std::size_t resource) const {
    std::int64_t room = 1;
    for (int zone = 0; zone < layout_.zone_count(); ++zone) {
      if (has_zone(zones, zone)) room = std::max(room, layout_.zones[zone].free[resource]);
    }
    double sum = 0;
    std::vector<Size> large;
    for (const int group : groups) {
      const Size size{compiled_.request(group, resource), real(layout_.counts[group])};
      sum += size.pods * real(size.amount);
      if (size.pods > 0 && size.amount > room / kSmallShare) large.push_back(size);
    }
    if (large.empty() || resource == kPodsColumn) return sum / real(room);
    return std::max(sum / real(room), by_sizes(std::move(large), room));
  }

  bool keeps_to_itself(int group) const {
    return std::ranges::any_of(compiled_.groups[group].rules, [](const PlacementRule& rule) {
      return rule.kind == PlacementRule::Kind::kAvoid && rule.per_node() && rule.counts_self;
    });
  }

  int nodes_for(const Groups& groups, ZoneMask zones) const {
    int nodes = 0;
    if (groups.empty()) return nodes;
    for (std::size_t resource = 0; resource < compiled_.resources.size(); ++resource) {
      nodes = std::max(nodes, whole(need_of(groups, zones, resource)));
    }
    for (const int group : groups) {
      if (keeps_to_itself(group)) nodes = std::max(nodes, layout_.counts[group]);
    }
    return nodes;
  }

  // The size of a pool that has this many nodes in these zones.
  int pool_with(int nodes, ZoneMask zones) const {
    if (nodes == 0) return 0;
    const int each_round = std::popcount(zones);
    int last = -1;
    for (int left = (nodes - 1) % each_round + 1; left > 0;)
      left -= has_zone(zones, ++last) ? 1 : 0;
    return (nodes - 1) / each_round * layout_.zone_count() + last + 1;
  }

  int most_numerous(const Groups& groups) const {
    return std::ranges::max(groups, {}, [&](int group) { return layout_.counts[group]; });
  }

  void bound_zones(ZoneMask zones) {
    Groups confined = groups_;
    std::erase_if(confined, [&](int group) { return (layout_.allowed[group] & ~zones) != 0; });
    raise_by_rule(pool_with(nodes_for(confined, zones), zones), "zone", most_numerous(confined));
  }

  void bound_exclusion(const PodExclusion& exclusion) {
    const Groups& named = exclusion.loners.empty() ? exclusion.avoiders : exclusion.loners;
    if (named.empty() || layout_.zones.front().domains[exclusion.key] == nullptr) return;
    int nodes =
        nodes_for(exclusion.avoiders, ~ZoneMask{0}) + nodes_for(exclusion.avoided, ~ZoneMask{0});
    int loners = 0;
    for (const int group : exclusion.loners) loners += layout_.counts[group];
    // Those beyond the number of zones will turn out to be misfits.
    nodes += exclusion.key == 0 ? loners : std::min(loners, layout_.zone_count());
    raise_by_rule(nodes, exclusion.what, most_numerous(named));
  }

  // While there are too few domains, or an outside one stays low, each node takes only a few.
  void bound_spreads(int group) {
    for (const PlacementRule& rule : compiled_.groups[group].rules) {
      if (rule.kind != PlacementRule::Kind::kSpread || !rule.counts_self) continue;
      const auto nodes_at = [&](int each) { return whole(real(layout_.counts[group]) / each); };
      const int outside = rule.outside_domains + static_cast<int>(rule.outside.size());
      int nodes = std::min(rule.min_domains - outside, nodes_at(rule.max_skew));
      if (!rule.per_node()) nodes = std::min(nodes, layout_.zone_count());
      if (rule.outside_domains > 0) {
        nodes = std::max(nodes, nodes_at(rule.outside_least + rule.max_skew));
      }
      raise_by_rule(nodes, rule.what, group);
    }
  }

  const Layout& layout_;
  const CompiledDemand& compiled_;
  Groups groups_;
  double need_ = 0;
  Binding binding_;
};

}  // namespace

NodeBound bound_of(const Layout& layout) { return Bounder(layout).run(); }

}  // namespace snug
