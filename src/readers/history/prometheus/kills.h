#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "history/prometheus/pod_reader.h"

namespace snug {

// For the containers in which cAdvisor saw a process killed, the most in one run.
std::map<PodContainer, std::int64_t> count_oom_events(MetricsServer& server,
                                                      const PodsToRead& group);

// From kube-state-metrics and cAdvisor.
std::map<PodContainer, std::vector<Kill>> read_kills(MetricsServer& server,
                                                     const PodsToRead& group);

}  // namespace snug
