#pragma once

#include <string>
#include <vector>

#include "history/summary.h"
#include "kube/pod.h"

namespace snug {

struct WitnessedKill {
  std::string ns;
  Reference owner;  // The pod's controller. Empty for a bare pod.
  std::string container;
  Kill kill;  // `at` is the status's `finishedAt`, or if that is missing, when it was seen.
};

// OOM kills and a kubelet's evictions, each once, in the order that they were seen.
struct Witnessed {
  std::vector<WitnessedKill> kills;
  std::vector<Eviction> evictions;
};

}  // namespace snug
