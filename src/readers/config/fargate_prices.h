#pragma once

#include <optional>
#include <string>

#include "cluster/cluster_state.h"
#include "config/catalogue.h"

namespace snug {

struct FargatePrices {
  std::optional<Rates> rates;  // Of a billed vCPU and GB, for an hour. Nothing if unknown.
  std::string region;          // Empty for the user's own rates.
  std::string note;            // A sentence: where the rates come from, or why there are none.
};

// The user's own rates, or else the list prices of the region that the user names or that the
// nodes are in. With no sign of a region, those of us-east-1.
FargatePrices fargate_prices(const ClusterState& state, const Prices& prices);

// The next step, with the nearest names, if list prices are wanted for a region that AWS lacks.
std::optional<std::string> mend_region(const Prices& prices);

}  // namespace snug
