#pragma once

#include <vector>

#include "model/advice.h"
#include "model/estate.h"
#include "model/settings.h"

namespace snug {

// A row for every container in scope, workload by workload.
std::vector<Advice> advise(const Estate& estate, const Settings& settings);

}  // namespace snug
