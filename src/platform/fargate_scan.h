#pragma once

#include <vector>

#include "model/bill.h"
#include "model/platform.h"
#include "platform/catalogue.h"
#include "platform/fargate_profiles.h"

namespace snug {

// Bills the workloads in scope that are on Fargate. It asks "what if?" of those that `profiles`
// select or, with no profiles, of all that were read from files. The costliest waste comes first.
FargateScan scan_fargate(const Estate& estate, const PlatformChoice& platform, const Prices& prices,
                         const std::vector<ProfileSelector>& profiles = {});

}  // namespace snug
