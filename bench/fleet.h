#pragma once

#include <optional>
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

// It ends now, since KRR can only look back from the present.
Window last_days(int days);

// Adds Deployments of two running pods each, twenty to a namespace, until there are `workloads`.
void grow_fleet(Fleet& fleet, Cluster& cluster, int workloads);

// A real Prometheus with a generated scrape a minute of cAdvisor's and kube-state-metrics' series,
// stored as it would be after scraping them.
class FleetHistory {
 public:
  // Notes the peaks and the count of samples in `fleet`.
  explicit FleetHistory(Fleet& fleet);

  const Prometheus& prometheus() const { return *prometheus_; }

 private:
  TempFolder storage_;
  std::optional<Prometheus> prometheus_;
};

// The command that is measured.
Arguments recommend(const Fleet& fleet, const std::string& kubeconfig,
                    const std::string& prometheus);

// Throws unless snug's JSON sizes every workload, from its true peak.
void check_result(const Fleet& fleet, const Doc& result);

// The window and the names, for another process.
std::string to_text(const Fleet& fleet);
Fleet fleet_from_text(const std::string& text);

}  // namespace snug::testbed
