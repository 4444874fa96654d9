#pragma once

#include <vector>

#include "report/chart.h"
#include "sizing/advice.h"

namespace snug {

// The busiest replica's usage against the current and suggested request and limit, with OOM kills
// marked on memory. A resource with no usage has no chart.
std::vector<Chart> usage_charts(const Advice& advice, const Summary* summary);

}  // namespace snug
