#pragma once

#include <string>
#include <vector>

#include "model/estate.h"
#include "model/explanation.h"
#include "model/platform.h"
#include "model/settings.h"

namespace snug {

// For the containers in scope, or those of them called `container` if that is not empty.
std::vector<Explanation> explain(const Estate& estate, const Settings& settings,
                                 const PlatformChoice& platform, const std::string& container);

}  // namespace snug
