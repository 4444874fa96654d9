#pragma once

#include "nodes/fit.h"
#include "nodes/pool_totals.h"
#include "report/report.h"

namespace snug {

// Adds the document's keys, and the flat table of one row an option.
void add_fit_data(Report& report, const Fit& fit);

}  // namespace snug
