#pragma once

#include <vector>

#include "model/checkup.h"
#include "usage/prometheus/history.h"

namespace snug {

// Fills `checkup` for the candidate that `read_prometheus` would take, or else for the first.
// Throws Error if no usage could be read from it, after filling in what it could.
void check_metrics(const std::vector<Endpoint>& candidates, const PrometheusOptions& options,
                   MetricsCheckup& checkup);

}  // namespace snug
