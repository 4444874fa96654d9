#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "support/cluster.h"
#include "support/prometheus.h"

namespace snug::testbed {

constexpr const char* kFleetContainer = "app";
constexpr const char* kFleetSidecar = "proxy";
// A stand-in makes a whole reply before it sends any, which takes long for a large one.
constexpr const char* kPatience = "--request-timeout=10m";

struct FleetWorkload {
  std::string space;
  std::string name;
  std::vector<std::string> pods;
  double memory_peak = 0;   // The highest generated sample, which snug must find.
  double sidecar_peak = 0;  // 0 if it has none.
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
  // Notes the peaks and the count of samples in `fleet`. For a service, the samples go on for
  // `ahead` after the window, with no new peak.
  explicit FleetHistory(Fleet& fleet, Seconds ahead = 0);

  const Prometheus& prometheus() const { return *prometheus_; }

 private:
  TempFolder storage_;
  std::optional<Prometheus> prometheus_;
};

// The command that is measured.
Arguments snug_on(const Fleet& fleet, const std::string& kubeconfig, const std::string& prometheus,
                  const std::string& command = "recommend", const std::string& format = "json");

// Throws unless snug's JSON sizes every workload, from its true peak.
void check_result(const Fleet& fleet, std::string json);

// The window and the names, for another process.
std::string to_text(const Fleet& fleet);
Fleet fleet_from_text(const std::string& text);

}  // namespace snug::testbed
