#include "nodes/options.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "nodes/search.h"

namespace snug {
namespace {

constexpr std::size_t kCheapestShown = 5;

NodeShape shape_of(const FitOption& option) { return {option.node, option.zones}; }

std::vector<StrandedPods> stranded_by(const Packing& packing,
                                      const std::vector<const Workload*>& workloads) {
  std::vector<StrandedPods> stranded;
  for (const Misfit& misfit : packing.misfits) {
    const WorkloadKey& key = workloads[misfit.group]->key;
    if (stranded.empty() || stranded.back().workload != key ||
        stranded.back().reason != misfit.reason) {
      stranded.push_back({key, 0, misfit.reason});
    }
    stranded.back().pods += misfit.count;
  }
  return stranded;
}

void take_packing(FitOption& option, const Packing& packing,
                  const std::vector<const Workload*>& workloads) {
  option.stranded = stranded_by(packing, workloads);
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
