#pragma once

#include <vector>

#include "dns/setup.h"
#include "policy/rules/rule.h"

namespace snug {

// Runs the DNS rules alone, on setups that may hold an add-on's configuration.
Judgement judge_dns(const std::vector<DnsSetup>& setups, const Estate& estate, const Policy& policy,
                    Warnings& warnings);

}  // namespace snug
