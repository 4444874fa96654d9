#pragma once

#include <vector>

#include "model/advice.h"
#include "report/report.h"

namespace snug {

// The result of `recommend`: danger first, then the changes from the largest down, then totals.
Report recommend_report(std::vector<Advice> rows, const History& history,
                        const Pricing& pricing = {});

}  // namespace snug
