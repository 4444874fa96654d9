#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "model/advice.h"
#include "model/fit.h"
#include "model/platform.h"
#include "platform/catalogue.h"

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

// The Estate must hold every namespace. Throws Error for an unknown pool or node type, and when
// there is no pool to size.
Fit fit_pools(const Estate& estate, const FitRequest& request, Warnings& warnings);

}  // namespace snug
