#pragma once

#include "compare/pair.h"

namespace snug::rollout {

// Fills in the OOM kills and restarts that the before side did not know.
void count_troubles(const Pair& pair, ContainerChange& container);

std::vector<Eviction> new_evictions(const Pair& pair, Sides<const ClusterState*> states);

}  // namespace snug::rollout
