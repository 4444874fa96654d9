#pragma once

#include <vector>

#include "check/rule.h"
#include "dns/setup.h"

namespace snug {

// Runs the DNS rules alone, on setups that may hold an add-on's configuration.
Judgement judge_dns(const std::vector<DnsSetup>& setups, const ClusterState& state,
                    const Policy& policy, Warnings& warnings);

}  // namespace snug
