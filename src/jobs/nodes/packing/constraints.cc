#include "nodes/packing/constraints.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "base/text.h"
#include "nodes/packing/pod_index.h"

namespace snug {
namespace {

using Kind = PlacementRule::Kind;
using Pods = std::vector<int>;

// The scheduler's own soft constraints, for a pod that has none.
constexpr std::pair<std::string_view, int> kDefaultSkews[] = {{kHostnameLabel, 3}, {kZoneLabel, 5}};

int index_in(std::vector<std::string>& names, std::string_view name) {
  if (!has(names, name)) names.emplace_back(name);
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

Pods common(const Pods& one, const Pods& other) {
  Pods both;
  std::ranges::set_intersection(one, other, std::back_inserter(both));
  return both;
}

Pods without(const Pods& one, const Pods& other) {
  Pods rest;
  std::ranges::set_difference(one, other, std::back_inserter(rest));
  return rest;
}

bool clash(const HostPort& one, const HostPort& other) {
  return one.port == other.port && one.protocol == other.protocol &&
         (one.address.empty() || other.address.empty() || one.address == other.address);
}

// An outside node is a domain of a spread constraint only if the pod's policies admit it.
bool is_domain(const Node& node, const Placement& placement, const Spread& spread) {
  const auto has_key = [&](const Spread& any) {
    return any.required != spread.required || any.topology_key == kHostnameLabel ||
           node.meta.labels.find(any.topology_key) != nullptr;
  };
  return std::ranges::all_of(placement.spreads, has_key) &&
         (!spread.honours_node_affinity || placement.selects(node)) &&
         (!spread.honours_taints || placement.tolerates(node));
}

class RuleCompiler {
 public:
  explicit RuleCompiler(CompiledDemand& made)
      : made_(made), groups_(made.demand.groups), index_(made.demand) {}

  void run() {
    for (int group = 0; group < std::ssize(groups_); ++group) {
      siblings_[{groups_[group].ns, groups_[group].name}].push_back(group);
      for (const HostPort& port : groups_[group].placement.host_ports) {
        ports_[port.port].emplace_back(group, &port);
      }
    }
    for (int pod = 0; pod < index_.size(); ++pod) {
      note_aversions(Kind::kAvoid, pod, index_.anti_affinity(pod));
    }
    for (int group = 0; group < std::ssize(groups_); ++group) {
      note_aversions(Kind::kPreferAvoid, group, groups_[group].placement.preferred_anti_affinity);
      note_host_ports(group);
      add_affinity(group);
      add_spreads(group);
    }
    for (const auto& [aversion, owners] : aversions_) add_aversion(aversion, owners);
  }

 private:
  using Aversion = std::tuple<Kind, std::string_view, int, Pods>;  // With a key, and the avoided.

  int set_of(const Pods& pods) {
    const auto [found, is_new] = sets_.try_emplace(pods, made_.sets.size());
    if (!is_new) return found->second;
    PodSet& set = made_.sets.emplace_back();
    for (const int pod : pods) {
      if (pod < std::ssize(groups_)) {
        set.groups.push_back(pod);
        set.has_daemons = set.has_daemons || groups_[pod].daemon;
        made_.groups[pod].sets.push_back(found->second);
      } else {
        set.outside.push_back(index_.outside_node(pod));
      }
    }
    return found->second;
  }

  void count_outside(PlacementRule& rule, int group, const Spread* spread) const {
    const auto& nodes = made_.demand.outside;
    const auto& pods = made_.sets[rule.set].outside;
    if (pods.empty() && rule.kind != Kind::kSpread) return;
    std::vector<int> counts(nodes.size());
    for (const int node : pods) ++counts[node];
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      const Node& node = nodes[at].node;
      if (spread != nullptr && !is_domain(node, groups_[group].placement, *spread)) continue;
      if (rule.per_node()) {
        ++rule.outside_domains;
        rule.outside_least = std::min(rule.outside_least, counts[at]);
      } else if (const auto* domain = node.meta.labels.find(made_.keys[rule.key])) {
        rule.outside[*domain] += counts[at];
      }
    }
  }

  void add(int group, PlacementRule rule, const Spread* spread = nullptr) {
    rule.counts_self = std::ranges::binary_search(made_.sets[rule.set].groups, group);
    count_outside(rule, group, spread);
    made_.groups[group].rules.push_back(std::move(rule));
  }

  void note_aversion(const Aversion& aversion, int owner) {
    Pods& owners = aversions_[aversion];
    if (owners.empty() || owners.back() != owner) owners.push_back(owner);
  }

  void note_aversions(Kind kind, int pod, const std::vector<PodTerm>& terms) {
    for (const PodTerm& term : terms) {
      const int key = index_in(made_.keys, term.topology_key);
      if (key == 0 && pod >= std::ssize(groups_)) continue;
      note_aversion({kind, "anti-affinity", key, index_.matching(term, pod)}, pod);
    }
  }

  void note_host_ports(int group) {
    for (const HostPort& port : groups_[group].placement.host_ports) {
      Pods rivals;
      for (const auto& [rival, theirs] : ports_[port.port]) {
        if (clash(port, *theirs) && (rivals.empty() || rivals.back() != rival)) {
          rivals.push_back(rival);
        }
      }
      note_aversion({Kind::kAvoid, "host port", 0, rivals}, group);
    }
  }

  // Anti-affinity binds both sides, whichever of them declares it.
  void add_aversion(const Aversion& aversion, const Pods& owners) {
    const auto& [kind, what, key, avoided] = aversion;
    if (avoided.empty()) return;
    const int ours = set_of(owners);
    const int theirs = set_of(avoided);
    const Pods avoiders = made_.sets[ours].groups;
    const Pods others = made_.sets[theirs].groups;
    for (const int group : avoiders) add(group, {kind, what, theirs, key});
    for (const int group : others) {
      if (ours != theirs) add(group, {kind, what, ours, key});
    }
    if (kind == Kind::kAvoid) {
      made_.exclusions.push_back({what, key, common(avoiders, others), without(avoiders, others),
                                  without(others, avoiders)});
    }
  }

  // The scheduler counts only the pods that match every term.
  void add_affinity(int group) {
    const auto& terms = groups_[group].placement.affinity;
    if (terms.empty()) return;
    Pods pods = index_.matching(terms.front(), group);
    for (const PodTerm& term : terms) pods = common(pods, index_.matching(term, group));
    for (const PodTerm& term : terms) {
      add(group, {Kind::kJoin, "affinity", set_of(pods), index_in(made_.keys, term.topology_key)});
    }
  }

  void add_spreads(int group) {
    const PodGroup& own = groups_[group];
    for (const Spread& spread : own.placement.spreads) {
      // To the scheduler an empty selector counts no pod here.
      const bool counts =
          spread.selector && !(spread.selector->requirements.empty() && spread.same_keys.empty());
      const PodTerm term{.selector = spread.selector, .same_keys = spread.same_keys};
      add(group,
          {.kind = spread.required ? Kind::kSpread : Kind::kPreferSpread,
           .what = "spread constraint",
           .set = set_of(counts ? index_.matching(term, group) : Pods{}),
           .key = index_in(made_.keys, spread.topology_key),
           .max_skew = spread.max_skew,
           .min_domains = spread.min_domains,
           .honours_node_affinity = spread.honours_node_affinity},
          &spread);
    }
    const Pods& siblings = siblings_[{own.ns, own.name}];
    const bool alone = own.count < 2 && siblings.size() < 2;
    if (!own.placement.spreads.empty() || !own.spread_by_default || own.daemon || alone) return;
    const int set = set_of(siblings);
    for (const auto& [key, skew] : kDefaultSkews) {
      add(group, {.kind = Kind::kPreferSpread,
                  .set = set,
                  .key = index_in(made_.keys, key),
                  .max_skew = skew,
                  .by_default = true});
    }
  }

  CompiledDemand& made_;
  const std::vector<PodGroup>& groups_;
  PodIndex index_;
  std::map<Pods, int> sets_;
  std::map<Aversion, Pods> aversions_;
  std::map<std::pair<std::string_view, std::string_view>, Pods> siblings_;
  std::map<int, std::vector<std::pair<int, const HostPort*>>> ports_;
};

void tabulate_requests(CompiledDemand& made) {
  made.resources = {"CPU", "memory", "pods"};
  for (const PodGroup& group : made.demand.groups) {
    for (const auto& [name, amount] : group.other_requests) index_in(made.resources, name);
  }
  for (const PodGroup& group : made.demand.groups) {
    std::vector<std::int64_t> row{group.requests.cpu, group.requests.memory, 1};
    row.resize(made.resources.size());
    for (const auto& [name, amount] : group.other_requests) {
      row[index_in(made.resources, name)] = amount;
    }
    made.requests.insert(made.requests.end(), row.begin(), row.end());
    Total scored = group.requests;
    for (const Resource which : kResources) {
      if (scored[which] == 0) scored[which] = kScoredWhenUnset[which];
    }
    made.scored_requests.push_back(group.scored_requests.value_or(scored));
  }
}

void find_likes(CompiledDemand& made) {
  const auto& groups = made.demand.groups;
  const auto asks = [&](int group) {
    const Placement& placement = groups[group].placement;
    return std::tie(placement.node_selector, placement.node_terms, placement.tolerations,
                    groups[group].volume_terms);
  };
  Pods firsts;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const auto like =
        std::ranges::find_if(firsts, [&](int one) { return asks(one) == asks(group); });
    made.groups[group].like = like == firsts.end() ? firsts.emplace_back(group) : *like;
  }
}

}  // namespace

CompiledDemand compile_demand(Demand demand) {
  CompiledDemand made{.demand = std::move(demand), .keys = {std::string(kHostnameLabel)}};
  made.groups.resize(made.demand.groups.size());
  tabulate_requests(made);
  find_likes(made);
  RuleCompiler(made).run();
  return made;
}

}  // namespace snug
