#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "support/cluster.h"
#include "support/prometheus.h"

namespace snug::testbed {

constexpr const char* kFleetContainer = "app";

struct FleetWorkload {
  std::string space;
  std::string name;
  std::vector<std::string> pods;
  double memory_peak = 0;  // The highest generated sample, which snug must find.
};

struct Fleet {
  Window window;
  std::vector<FleetWorkload> workloads;
  std::size_t usage_samples = 0;
};

// Deployments of two running pods each, twenty to a namespace.
Fleet create_fleet(Cluster& cluster, int workloads, Window window);

// Generates a scrape a minute of cAdvisor's and kube-state-metrics' series, the same at each run.
void load_history(Fleet& fleet, Prometheus& prometheus);

// Throws unless snug's JSON sizes every workload, from its true peak.
void check_result(const Fleet& fleet, const Doc& result);

// The window and the names, for another process.
std::string to_text(const Fleet& fleet);
Fleet fleet_from_text(const std::string& text);

}  // namespace snug::testbed
