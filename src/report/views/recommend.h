#pragma once

#include <optional>
#include <vector>

#include "cluster/cluster_state.h"
#include "report/report.h"
#include "sizing/advice.h"

namespace snug {

// The result of `recommend`: danger first, then the changes from the largest down, then totals.
// `for_page` also fills `Report::containers`, whose charts come from that state's history.
Report recommend_report(std::vector<Advice> rows, const History& history,
                        const Pricing& pricing = {}, const ClusterState* for_page = nullptr,
                        std::optional<Window> data_span = {});

}  // namespace snug
