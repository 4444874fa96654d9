#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "config/catalogue.h"
#include "config/platform.h"
#include "nodes/pool_fit.h"
#include "sizing/advice.h"

namespace snug {

struct FitRequest {
  // It picks the pools to show, and never takes a pod out of one.
  Scope scope;
  std::vector<std::string> instances;  // Empty for the cheapest few.
  // The suggestions to pack with. Nothing for current requests.
  std::optional<std::span<const Advice>> advice;
  PlatformChoice platforms;
  Prices prices;
};

// The ClusterState must hold every namespace. Throws Error for an unknown pool or node type, and
// when there is no pool to size.
Fit fit_pools(const ClusterState& state, const FitRequest& request, Warnings& warnings);

}  // namespace snug
