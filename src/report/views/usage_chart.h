#pragma once

#include "model/advice.h"
#include "report/chart.h"

namespace snug {

// The busiest replica's usage against the current and suggested request and limit, with OOM kills
// marked on memory. The summary must have periods.
Chart usage_chart(const Advice& advice, const Summary& summary, Resource which);

}  // namespace snug
