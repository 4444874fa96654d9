#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "history/prometheus/clusters.h"
#include "history/prometheus/pod_names.h"
#include "history/prometheus/server.h"

namespace snug {

struct WorkloadSeries {
  const Workload* workload = nullptr;
  PodNames with_usage;
  std::set<Scheme> schemes;
  PodNames killed;  // kube-state-metrics says that they ran out of memory.
  std::set<Scheme> killed_schemes;
  Places places;
  bool shares_pods = false;           // Some pods' names fit another workload as well.
  std::size_t pods_in_namespace = 0;  // All that have series, wanted or not; 0 if unknown.
};

using FoundSeries = std::map<const Workload*, WorkloadSeries>;

// The metrics that report how a container ended.
inline constexpr const char* kTerminationMetrics[] = {
    "kube_pod_container_status_last_terminated_reason",
    "kube_pod_container_status_terminated_reason",
    "kube_pod_init_container_status_last_terminated_reason",
    "kube_pod_init_container_status_terminated_reason",
};

// Finds out, from labels alone, which pods each wanted workload had. All are in `namespaces`, and
// both lists of workloads are sorted. Workloads with no series are left out. Where pods come and go
// by the thousand it asks for a slice of time at once, and keeps only the wanted workloads' pods.
FoundSeries discover_series(const MetricsServer& server, const std::vector<std::string>& namespaces,
                            std::span<const Workload* const> wanted, std::span<const Workload> all);

}  // namespace snug
