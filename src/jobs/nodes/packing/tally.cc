#include <algorithm>

#include "nodes/packing/scheduler.h"

namespace snug {
namespace {

using Kind = PlacementRule::Kind;

}  // namespace

void Tally::start(const SimulatedPool& pool, int group, const PlacementRule& rule) {
  pool_ = &pool;
  rule_ = &rule;
  const Layout& layout = pool.layout();
  counted_ = rule.honours_node_affinity ? layout.selected[group] : ~ZoneMask{0};
  has_pods_ = !layout.compiled.sets[rule.set].outside.empty();
  counts_.assign(rule.per_node() ? pool.size() : layout.zone_count(), 0);
  if (rule.per_node()) {
    count_by_node();
  } else {
    count_by_zone();
  }
  find_limits();
}

void Tally::count_by_node() {
  const Layout& layout = pool_->layout();
  for (const int node : pool_->nodes_of(rule_->set)) {
    ++counts_[node];
    has_pods_ = has_pods_ || node != pool_->lost();
  }
  if (!layout.compiled.sets[rule_->set].has_daemons) return;
  for (const NodeRange& range : pool_->ranges()) {
    const int daemons = layout.daemons_in(rule_->set, range.zone);
    for (int node = range.begin; node < range.end; ++node) counts_[node] += daemons;
    has_pods_ = has_pods_ || daemons > 0;
  }
}

void Tally::count_by_zone() {
  const Layout& layout = pool_->layout();
  for (const int node : pool_->nodes_of(rule_->set)) {
    if (node != pool_->lost()) add_to_domain(pool_->zone_of(node), 1);
  }
  for (int zone = 0; zone < layout.zone_count(); ++zone) {
    add_to_domain(zone, layout.daemons_in(rule_->set, zone) * pool_->nodes_in(zone));
    const std::string* domain = layout.zones[zone].domains[rule_->key];
    if (domain == nullptr) continue;
    const auto outside = rule_->outside.find(*domain);
    if (outside != rule_->outside.end()) counts_[zone] += outside->second;
  }
}

// New nodes differ in a label only by zone, so a key has a domain for each zone or one for all.
void Tally::add_to_domain(int zone, int pods) {
  const Layout& layout = pool_->layout();
  if (pods == 0 || !has_zone(counted_, zone) || layout.zones[zone].domains[rule_->key] == nullptr) {
    return;
  }
  has_pods_ = true;
  if (layout.is_zonal[rule_->key]) {
    counts_[zone] += pods;
  } else {
    for (int& count : counts_) count += pods;
  }
}

int Tally::least_count() {
  const Layout& layout = pool_->layout();
  least_ = kUnlimited;
  int domains = rule_->outside_domains;
  const auto see = [&](int count) {
    ++domains;
    if (count < least_) places_at_least_ = 0;
    least_ = std::min(least_, count);
    if (count == least_) ++places_at_least_;
  };
  if (rule_->per_node()) {
    for (int node = 0; node < pool_->size(); ++node) {
      if (node != pool_->lost() && has_zone(counted_, pool_->zone_of(node))) see(counts_[node]);
    }
  } else {
    ZoneMask seen = 0;
    for (int zone = 0; zone < layout.zone_count(); ++zone) {
      if (pool_->nodes_in(zone) == 0 || !has_zone(counted_, zone)) continue;
      if (seen == 0 || layout.is_zonal[rule_->key]) see(counts_[zone]);
      seen |= ZoneMask{1} << zone;
    }
    for (const auto& [domain, count] : rule_->outside) {
      bool shared = false;
      for (int zone = 0; zone < layout.zone_count(); ++zone) {
        shared =
            shared || (has_zone(seen, zone) && *layout.zones[zone].domains[rule_->key] == domain);
      }
      if (!shared) see(count);
    }
  }
  return domains < rule_->min_domains ? 0
                                      : std::min({least_, rule_->outside_least, kUnlimited / 2});
}

void Tally::find_limits() {
  // The first pod of a set that must stay together may go anywhere.
  fewest_ = rule_->kind == Kind::kJoin && (has_pods_ || !rule_->counts_self) ? 1 : 0;
  most_ = rule_->kind == Kind::kAvoid ? 0 : kUnlimited;
  if (rule_->kind == Kind::kSpread) {
    most_ =
        least_count() + std::min(rule_->max_skew, kUnlimited / 2) - (rule_->counts_self ? 1 : 0);
  }
}

bool Tally::add(int node) {
  if (!rule_->counts_self) return false;
  if (rule_->per_node()) {
    has_pods_ = true;
    const bool was_least = counts_[node]++ == least_;
    if (rule_->kind == Kind::kSpread && (!was_least || --places_at_least_ > 0)) return false;
  } else {
    add_to_domain(pool_->zone_of(node), 1);
  }
  const std::pair before(fewest_, most_);
  find_limits();
  return before != std::pair(fewest_, most_);
}

}  // namespace snug
