#pragma once

#include "engine/request.h"
#include "resize/controller.h"

namespace snug {

// Asks Prometheus how each pod has been throttled since its record's time, against the hour before.
// The result is by uid. Throws Error.
std::map<std::string, Throttling> throttling_of(std::span<const LivePod* const> pods,
                                                const WorkloadKey& key, const ClusterState& state,
                                                const Request& request, Cluster& cluster,
                                                const Env& env);

}  // namespace snug
