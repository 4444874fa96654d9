#pragma once

#include <vector>

#include "base/warnings.h"
#include "config/catalogue.h"
#include "config/platform.h"
#include "fargate/bill.h"
#include "fargate/profiles.h"

namespace snug {

// Bills the workloads in scope that are on Fargate. It asks "what if?" of those that `profiles`
// select or, with no profiles, of all that were read from files. The costliest waste comes first.
FargateScan scan_fargate(const ClusterState& state, const PlatformChoice& platform,
                         const Prices& prices, const std::vector<ProfileSelector>& profiles = {});

// Selectors match exactly, so a mistyped one would leave workloads out without a word.
void warn_of_idle_selectors(const std::vector<ProfileSelector>& profiles, const ClusterState& state,
                            Warnings& warnings);

}  // namespace snug
