#pragma once

#include <vector>

#include "base/warnings.h"
#include "cluster/cluster_state.h"
#include "config/platform.h"
#include "config/settings.h"
#include "sizing/advice.h"

namespace snug {

// A row for every container in scope, workload by workload.
std::vector<Advice> advise(const ClusterState& state, const Settings& settings,
                           const PlatformChoice& platform = {});

// Names its pod if that fits no Fargate size.
void warn_if_too_large(const Advice& advice, Warnings& warnings);

}  // namespace snug
