#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "usage/prometheus/server.h"

namespace snug {

// A container of a pod, live or deleted, that the server has series for.
struct PodContainer {
  std::string pod;
  std::string container;

  auto operator<=>(const PodContainer&) const = default;
};

struct WorkloadSeries {
  const Workload* workload = nullptr;
  std::set<PodContainer> with_usage;
  std::set<Scheme> schemes;
  std::set<PodContainer> killed;  // kube-state-metrics says that they ran out of memory.
  std::set<Scheme> killed_schemes;
  bool shares_pods = false;           // Some pods' names fit another workload as well.
  std::size_t pods_in_namespace = 0;  // All that have series, wanted or not.
};

// The metrics that report how a container ended.
std::span<const char* const> termination_metrics();

// Finds out, from labels alone, which pods each wanted workload had. All are in `namespaces`, and
// both lists of workloads are sorted. Workloads with no series are left out.
std::vector<WorkloadSeries> take_census(const MetricsServer& server,
                                        const std::vector<std::string>& namespaces,
                                        std::span<const Workload* const> wanted,
                                        std::span<const Workload> all);

}  // namespace snug
