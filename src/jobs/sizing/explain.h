#pragma once

#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/platform.h"
#include "config/settings.h"
#include "sizing/advice.h"

namespace snug {

// What one strategy makes of a container.
struct Opinion {
  std::string strategy;
  Advice advice;
};

// One container of `explain`.
struct Explanation {
  Opinion chosen;
  std::vector<Opinion> others;
  const Summary* summary = nullptr;  // Null with no history. It points into the ClusterState.
};

// For the containers in scope, or those of them called `container` if that is not empty.
std::vector<Explanation> explain(const ClusterState& state, const Settings& settings,
                                 const PlatformChoice& platform, const std::string& container);

}  // namespace snug
