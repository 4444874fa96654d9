#pragma once

#include <map>
#include <set>
#include <string>

#include "history/fold.h"
#include "history/prometheus/series_discovery.h"

namespace snug {

// Some containers of one namespace: few enough to ask for in one request and to hold in memory.
struct PodsToRead {
  std::string ns;
  std::set<PodContainer> members;
  std::map<std::string, const Workload*> workloads;  // By pod.
  std::set<Scheme> schemes;
  std::size_t running_at_once = 0;
  std::size_t pods_in_namespace = 0;

  // One for each scheme and metric, with the metrics of one scheme side by side.
  std::vector<SeriesSelector> selectors(std::span<const char* const> metrics) const;
};

std::map<PodContainer, PodUsage> read_pod_usage(MetricsServer& server, const PodsToRead& group);

// For the containers in which cAdvisor saw a process killed, the most in one run.
std::map<PodContainer, std::int64_t> count_oom_events(MetricsServer& server,
                                                      const PodsToRead& group);

// From kube-state-metrics and cAdvisor.
std::map<PodContainer, std::vector<Kill>> read_kills(MetricsServer& server,
                                                     const PodsToRead& group);

}  // namespace snug
