#pragma once

#include <span>

#include "cluster/cluster_state.h"
#include "report/report.h"
#include "sizing/advice.h"

namespace snug {

// `rows` are those of the state's workloads, in their order. With no history, none is a saving.
Report owners_report(const ClusterState& state, std::span<const Advice> rows,
                     const Pricing& pricing);

}  // namespace snug
