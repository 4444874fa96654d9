#pragma once

#include <vector>

#include "base/availability.h"
#include "history/prometheus/history.h"

namespace snug {

struct MetricCheck {
  std::string name;
  Availability found;
  std::optional<Window> span;  // From its oldest sample to its newest.
  bool may_be_older = false;   // The search ended before the samples did.
};

// The server that history would be read from.
struct MetricsCheckup {
  std::string server;  // Empty if none answered.
  std::size_t candidate = 0;
  std::string read_path;  // Both are empty if no usage can be read.
  std::string labels;
  std::vector<MetricCheck> metrics;
};

// Fills `checkup` for the candidate that `read_prometheus` would take, or else for the first.
// Throws Error if no usage could be read from it, after filling in what it could.
void check_metrics(const std::vector<Endpoint>& candidates, const PrometheusOptions& options,
                   MetricsCheckup& checkup);

}  // namespace snug
