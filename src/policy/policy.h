#pragma once

#include <string>

#include "base/warnings.h"
#include "model/estate.h"
#include "model/finding.h"
#include "model/platform.h"
#include "model/settings.h"
#include "platform/catalogue.h"

namespace snug {

// By rule id. Nothing turns a rule off.
using Severities = std::map<std::string, std::optional<Severity>>;

struct Exemption {
  Pattern match;
  std::vector<std::string> rules;
  std::string reason;
};

// The policy file. Each section is a member here, a file in sections/ and a row in policy.cc.
struct Policy {
  std::string file;  // Empty if there is none.
  Settings sizing;
  Prices prices;
  std::vector<WorkloadKind> kinds;
  PlatformChoice platform;
  Severities severities;
  std::vector<Exemption> exemptions;
  std::vector<std::string> claimed_managers;
};

// Throws an Error that names the file and the line.
Policy read_policy(const std::string& path);

// For editors. docs/policy.schema.json is a copy.
Doc policy_schema();

// "shop/api" reads like a namespace and a workload, but names a container. This warns where only
// the first reading matches anything.
void warn_of_misread_patterns(const Policy& policy, const Estate& estate, Warnings& warnings);

}  // namespace snug
