#include "config/fargate_prices.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::string_view kBuiltIn =
#include "data/fargate_prices.csv.inc"
    ;
constexpr std::string_view kUsualRegion = "us-east-1";
constexpr std::string_view kGiveRates =
    "give --cpu-price and --memory-price, or prices.fargateCpu and fargateMemory in the policy";

struct Region {
  std::string name;
  std::optional<Rates> rates;
  std::string read;
};

const std::vector<Region>& regions() {
  static const std::vector<Region> kRegions = [] {
    std::vector<Region> rows;
    for (const std::string_view row : split(kBuiltIn, '\n')) {
      if (row.empty() || row.starts_with('#') || row.starts_with("region,")) continue;
      const std::vector<std::string_view> cells = split(row, ',');
      Region& region = rows.emplace_back(Region{.name = std::string(cells.at(0))});
      if (const auto cpu = parse_number(cells.at(1))) {
        region.rates = {*cpu, parse_number(cells.at(2)).value()};
        region.read = cells.at(3);
      }
    }
    return rows;
  }();
  return kRegions;
}

const Region* region_named(std::string_view name) {
  const auto found = std::ranges::find(regions(), lower(trim(name)), &Region::name);
  return found != regions().end() ? &*found : nullptr;
}

// Empty if nothing says. Whoever may not list nodes still sees their names in the pods.
std::string region_of(const Inventory& inventory) {
  for (const Node& node : inventory.nodes) {
    const std::string& region = node.region();
    if (!region.empty() && (node.is_fargate() || region_named(region) != nullptr)) return region;
  }
  for (const Pod& pod : inventory.pods) {
    if (pod.node.ends_with(".ec2.internal")) return std::string(kUsualRegion);
    if (!pod.node.ends_with(".compute.internal")) continue;
    return std::string(split(pod.node, '.').rbegin()[2]);
  }
  return "";
}

}  // namespace

FargatePrices fargate_prices(const ClusterState& state, const Prices& prices) {
  if (const auto& [cpu, memory] = prices.fargate_rates; cpu && memory) {
    return {
        .rates = Rates{*cpu, *memory},
        .note = fmt::format("Fargate is at your rates: {} {} for a vCPU and {} for a GB, an hour.",
                            *cpu, prices.currency, *memory)};
  }
  if (prices.currency != kDollars) {
    return {.note = fmt::format("Fargate's list prices are in USD, not {}: {}.", prices.currency,
                                kGiveRates)};
  }
  const std::string name = prices.region.empty() ? region_of(state.inventory()) : prices.region;
  const Region* region = region_named(name.empty() ? kUsualRegion : name);
  if (region == nullptr || !region->rates) {
    return {
        .region = excerpt(name),
        .note = fmt::format("No Fargate price is known for {}: {}.", excerpt(name), kGiveRates)};
  }
  return {.rates = region->rates,
          .region = region->name,
          .note = fmt::format(
              "Fargate is at the on-demand list prices of {} ({}): {} USD for a vCPU and {} for a "
              "GB, an hour.{}",
              region->name, region->read, region->rates->cpu, region->rates->memory,
              name.empty() ? " Name your own region with --region." : "")};
}

std::optional<std::string> mend_region(const Prices& prices) {
  if (prices.region.empty() || prices.fargate_rates.cpu || region_named(prices.region) != nullptr) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (const Region& region : regions()) names.push_back(region.name);
  return choose_from(lower(prices.region), names);
}

}  // namespace snug
