#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "check/finding.h"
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

struct DoctorOptions {
  bool names_cluster = false;  // Without that, and with --prometheus, there need be no cluster.
  bool for_service = false;    // Watches are tried too.
};

// Tries each permission and metric. Throws Error if nothing could be checked.
Checkup examine(const Request& request, DoctorOptions options, const Env& env, Warnings& warnings);

// What a checkup means for a result.

constexpr std::string_view name_of(Presence presence) {
  constexpr std::string_view kNames[] = {"ok", "absent", "forbidden", "failed"};
  return kNames[static_cast<int>(presence)];
}

// Something that is absent and has no next step is not lacking, but unused, and costs nothing.
bool is_lacking(const Availability& found);
bool is_unused(const Availability& found);
// It is required, or got no answer.
bool spoils_result(const Availability& found);

// All that is missing. Each is a warning too, and a failure if it spoils the result.
std::vector<Finding> shortfalls_of(const Checkup& checkup, Warnings& warnings);

}  // namespace snug
