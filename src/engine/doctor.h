#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "cluster/api/permissions.h"
#include "engine/request.h"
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

// Tries each permission and metric. With --prometheus alone there need be no cluster, unless
// `names_cluster`. Throws Error if nothing could be checked.
Checkup examine(const Request& request, bool names_cluster, const Env& env, Warnings& warnings);

}  // namespace snug
