#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>
#include <span>
#include <vector>

#include "base/parallel.h"
#include "nodes/packing/packing.h"
#include "nodes/pool_demand.h"

namespace snug {
namespace {

struct Candidate {
  NodeShape shape;
  double price = 0;  // Of a node, above zero.
};

struct Found {
  std::size_t candidate = 0;
  Packing packing;
};

std::int64_t pods_in(const std::vector<Misfit>& misfits) {
  std::int64_t pods = 0;
  for (const Misfit& misfit : misfits) pods += misfit.count;
  return pods;
}

// In whole millionths, so that two nodes at half the price of one tie with it.
double unit_price(const Candidate& candidate) {
  return std::max(std::round(candidate.price * 1e6), 1.0);
}

// The `wanted` cheapest of the candidates that leave the fewest pods out, cheapest first. Only
// those whose lower bound could enter the list are packed. At one price, more nodes come first,
// since the loss of one then costs less.
std::vector<Found> cheapest(const Packer& packer, std::span<const Candidate> candidates,
                            std::size_t wanted) {
  if (candidates.empty()) return {};
  std::vector<int> bounds(candidates.size());
  std::vector<std::int64_t> left_out(candidates.size());
  parallel_for(candidates.size(), core_count(), [&](std::size_t index) {
    const NodeBound bound = packer.lower_bound(candidates[index].shape);
    bounds[index] = bound.nodes;
    left_out[index] = pods_in(bound.misfits);
  });
  const std::int64_t fewest = std::ranges::min(left_out);
  std::vector<std::size_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t index) { return left_out[index] > fewest; });
  std::ranges::stable_sort(
      order, {}, [&](std::size_t index) { return bounds[index] * unit_price(candidates[index]); });

  const auto rank = [&](const Found& one) {
    return std::tuple(one.packing.nodes * unit_price(candidates[one.candidate]), -one.packing.nodes,
                      one.candidate);
  };
  std::vector<Found> best;
  std::mutex guard;
  // A candidate that ties with the last is still packed, so no thread's timing changes the list.
  const auto affordable = [&](const Candidate& candidate) {
    const std::scoped_lock lock(guard);
    if (best.size() < wanted) return kMaxCount;
    return static_cast<int>(
        std::min<double>(std::get<0>(rank(best.back())) / unit_price(candidate), kMaxCount));
  };
  parallel_for(order.size(), core_count(), [&](std::size_t position) {
    const std::size_t index = order[position];
    const int most = affordable(candidates[index]);
    if (bounds[index] > most) return;
    auto packing = packer.pack_within(candidates[index].shape, most);
    if (!packing || pods_in(packing->misfits) > fewest) return;
    const std::scoped_lock lock(guard);
    best.push_back({index, std::move(*packing)});
    std::ranges::sort(best, {}, rank);
    if (best.size() > wanted) best.pop_back();
  });
  return best;
}

constexpr std::size_t kCheapestShown = 5;

NodeShape shape_of(const FitOption& option) { return {option.node, option.zones}; }

void take_packing(FitOption& option, const Packing& packing,
                  const std::vector<const Workload*>& workloads) {
  std::vector<StrandedPods>& stranded = option.stranded;
  for (const Misfit& misfit : packing.misfits) {
    const WorkloadKey& key = workloads[misfit.group]->key;
    if (stranded.empty() || stranded.back().workload != key ||
        stranded.back().reason != misfit.reason) {
      stranded.push_back({key, 0, misfit.reason});
    }
    stranded.back().pods += misfit.count;
  }
  option.lower_bound = packing.lower_bound;
  option.count = packing.nodes;
  option.binds = packing.binding;
  option.fills = packing.fills;
}

// `at_maximum` is null if no HPA can add a pod.
void add_margins(FitOption& option, const Packing& packing, const Packer& packer,
                 const Packer* at_maximum) {
  if (!option.to_buy()) return;
  const NodeShape shape = shape_of(option);
  option.count_for_any_order = packer.nodes_for_any_order(shape, packing);
  option.count_to_survive_loss = packer.nodes_to_survive_loss(shape, packing);
  if (at_maximum == nullptr) return;
  if (const Packing grown = at_maximum->pack(shape); grown.misfits.empty()) {
    option.count_at_hpa_maximum = std::max(grown.nodes, packing.nodes);
  }
}

// By list prices, which spot prices are taken to follow.
void sort_by_cost(std::vector<FitOption>& options, const Catalogue& catalogue) {
  std::ranges::stable_sort(options, {}, [&](const FitOption& option) {
    const NodeType* type = catalogue.find(option.instance);
    const double cost = type != nullptr && type->price
                            ? option.count * std::round(*type->price * 1e6)
                            : std::numeric_limits<double>::infinity();
    return std::tuple(!option.to_buy(), cost, !option.is_todays);
  });
}

}  // namespace

void add_options(PoolFit& fit, PoolDemand demand, std::vector<FitOption> listed,
                 std::vector<FitOption> offers, const Catalogue& catalogue) {
  const Packer packer(demand.demand);
  fit.not_modelled = demand.not_modelled;
  for (std::string& sentence : packer.not_modelled())
    fit.not_modelled.push_back(std::move(sentence));
  fit.hpa_growth = grow_to_hpa_maximum(demand);
  std::optional<Packer> at_maximum;
  if (fit.hpa_growth > 0) at_maximum.emplace(std::move(demand.demand));

  for (FitOption& option : listed) option.zones = demand.zones;
  std::vector<Candidate> candidates;
  for (FitOption& offer : offers) {
    offer.zones = demand.zones;
    candidates.push_back({shape_of(offer), *catalogue.find(offer.instance)->price});
  }
  fit.options = std::move(listed);
  std::vector<std::optional<Packing>> packings(fit.options.size());
  for (Found& found : cheapest(packer, candidates, kCheapestShown)) {
    fit.options.push_back(std::move(offers[found.candidate]));
    packings.emplace_back(std::move(found.packing));
  }
  parallel_for(fit.options.size(), core_count(), [&](std::size_t index) {
    FitOption& option = fit.options[index];
    const Packing packing =
        packings[index] ? std::move(*packings[index]) : packer.pack(shape_of(option));
    take_packing(option, packing, demand.workloads);
    add_margins(option, packing, packer, at_maximum ? &*at_maximum : nullptr);
  });
  if (!candidates.empty()) sort_by_cost(fit.options, catalogue);
}

}  // namespace snug
