#pragma once

#include <string>

#include "base/warnings.h"
#include "cluster/cluster_state.h"
#include "config/catalogue.h"
#include "config/platform.h"
#include "config/resize_policy.h"
#include "config/settings.h"
#include "config/severity.h"

namespace snug {

// By rule id. Nothing turns a rule off.
using Severities = std::map<std::string, std::optional<Severity>>;

struct Exemption {
  Pattern match;
  std::vector<std::string> rules;
  std::string reason;
};

// The policy file. Each section is a member here, and a Field that files/policy_file.cc lists.
struct Policy {
  std::string file;  // Empty if there is none.
  Settings sizing;
  Prices prices;
  std::vector<WorkloadKind> kinds;
  PlatformChoice platform;
  Severities severities;
  std::vector<Exemption> exemptions;
  std::vector<std::string> claimed_managers;
  std::vector<std::string> excludes;  // As --exclude takes them, from the folder of `file`.
  ResizePolicy resize;
};

// "shop/api" reads like a namespace and a workload, but names a container. This warns where only
// the first reading matches anything.
void warn_of_misread_patterns(const Policy& policy, const ClusterState& state, Warnings& warnings);

}  // namespace snug
