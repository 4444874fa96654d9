#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/api/api_server.h"
#include "cluster/record/usage_log.h"

namespace snug {

using PodReadings = std::map<std::string, std::vector<PodReading>>;  // By namespace.

// What the metrics API says now of `ns`, or of all if that is empty. It names no workloads. Throws
// Error.
PodReadings list_pod_metrics(ApiServer& server, const std::string& ns);

Error may_not_list(const ApiResource& resource, const std::string& ns);

}  // namespace snug
