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

// Whether `Advice::cpu_limit_ties` would have any, for a container that has a CPU limit and no
// advice. `settings` are the container's own.
bool is_cpu_limit_tied(const Workload& workload, const Container& container,
                       const Settings& settings, bool on_fargate);

// Names its pod if that fits no Fargate size.
void warn_if_too_large(const Advice& advice, Warnings& warnings);

}  // namespace snug
