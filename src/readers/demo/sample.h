#pragma once

#include "cluster/cluster_state.h"
#include "history/busiest.h"

namespace snug {

// A generated cluster with a week of history, the same on every run. Its objects and usage pass
// through the code that reads a real one.
ClusterState sample_state(Scope scope, const OnPodUsage& on_usage = {});

// The same cluster a day earlier, before two limits were lowered too far. Its history has periods
// and kills only, which is all that a comparison reads.
ClusterState sample_before_rollout(Scope scope);

}  // namespace snug
