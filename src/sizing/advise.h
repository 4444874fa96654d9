#pragma once

#include <vector>

#include "base/warnings.h"
#include "model/advice.h"
#include "model/estate.h"
#include "model/platform.h"
#include "model/settings.h"

namespace snug {

// A row for every container in scope, workload by workload.
std::vector<Advice> advise(const Estate& estate, const Settings& settings,
                           const PlatformChoice& platform = {});

// Names its pod if that fits no Fargate size.
void warn_if_too_large(const Advice& advice, Warnings& warnings);

}  // namespace snug
