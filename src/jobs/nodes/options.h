#pragma once

#include <string>
#include <vector>

#include "nodes/demand.h"

namespace snug {

// Fills in the pool's `options`, but for their prices and cautions, and `hpa_growth` and
// `not_modelled`. Each of `listed` is an option. So are the cheapest few of `offers`, which must
// have prices, and then all are in order of cost.
void add_options(PoolFit& fit, PoolDemand demand, std::vector<FitOption> listed,
                 std::vector<FitOption> offers, const Catalogue& catalogue);

}  // namespace snug
