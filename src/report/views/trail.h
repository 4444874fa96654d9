#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "cost/money.h"
#include "report/report.h"

namespace snug {

// What has become of the advice so far, and what is still to come.

// The container's trail, ending on the advice itself. Empty if nothing older is known.
std::vector<TrailPoint> trail_until_now(const Advice& advice, const ClusterState& state);

// A sentence on a trail that is not empty.
std::string week_in_words(std::span<const TrailPoint> trail);

// The containers that are new, or whose requests or advice differ from a week before.
Section changes_section(AdviceRows rows, const ClusterState& state);

// The values that a hold keeps from their provisional ones.
Section waiting_section(AdviceRows rows);

}  // namespace snug
