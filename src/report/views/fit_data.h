#pragma once

#include "nodes/pool_fit.h"
#include "report/report.h"

namespace snug {

// Adds the document's keys, and the flat table of one row an option.
void add_fit_data(Report& report, const Fit& fit);

// A pool's cheapest option that holds its pods, or else today's type. Null if there is neither.
const FitOption* best_option(const PoolFit& pool);

}  // namespace snug
