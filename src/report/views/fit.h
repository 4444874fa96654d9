#pragma once

#include "nodes/fit.h"
#include "report/report.h"

namespace snug {

// One pool today, and its options.
std::vector<Section> pool_sections(const PoolFit& pool, const Fit& fit);

Report fit_report(const Fit& fit);

}  // namespace snug
