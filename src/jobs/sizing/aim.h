#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/settings.h"
#include "kube/resize_record.h"

namespace snug {

// What history says of a running container, before the rules of a resize.
struct Aim {
  Resources wanted;                     // As if nothing were held. What is unset has no number.
  Resources least;                      // Below this it is short already.
  std::vector<Hold> holds;              // All that would keep it from a cut, whatever it has now.
  bool may_lower_memory_limit = false;  // The user asked for that, and nothing holds it.
  std::string pinned_because;           // Empty unless it may have exclusive cores.

  bool is_held(Resource which) const {
    return std::ranges::count(holds, which, &Hold::resource) > 0;
  }
};

using Aims = std::map<std::string, Aim>;  // By container.

struct AimRequest {
  // The loop can raise again, so it looks back a day and needs two days of evidence for a request.
  bool follows = false;
  PodSizes sizes;  // Each takes the place of what that container has.
  // For a replay: the history up to the end of `window`, in place of the state's.
  std::map<std::string, SummaryPointer> pasts;
  std::optional<Window> window;
};

// By the same steps as `advise`.
Aims aims_of(const ClusterState& state, const Workload& workload, const Settings& settings,
             const AimRequest& request);

}  // namespace snug
