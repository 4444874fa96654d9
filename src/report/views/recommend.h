#pragma once

#include <optional>
#include <vector>

#include "model/advice.h"
#include "report/report.h"

namespace snug {

// The result of `recommend`: danger first, then the changes from the largest down, then totals.
// `for_page` also fills `Report::containers`, whose charts need the history's summaries.
Report recommend_report(std::vector<Advice> rows, const History& history,
                        const Pricing& pricing = {}, bool for_page = false,
                        std::optional<Window> data_span = {});

}  // namespace snug
