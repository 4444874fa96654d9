#pragma once

#include "cluster/cluster_state.h"
#include "config/policy.h"

namespace snug {

// A generated past for the demo's sample, of up to six weeks, which ends at today's advice.
TrailOf sample_trail(const ClusterState& sample, const Policy& policy);

}  // namespace snug
