#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "cluster/api/permissions.h"
#include "history/prometheus/metric_checks.h"

namespace snug {

// What `snug doctor` found. A part that could not be checked says why in its `problem`.
struct Checkup {
  std::string context;
  std::string api_server;
  std::string cluster_problem;
  std::vector<PermissionCheck> permissions;

  Window window;
  std::string history_problem;
  MetricsCheckup history;
};

}  // namespace snug
