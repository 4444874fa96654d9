#pragma once

#include <string>
#include <string_view>

#include "usage/prometheus/api.h"

namespace snug {

// Thanos may keep older data only in downsampled form, which snug does not read. Gives a warning
// that says so if part of the window is like that, and otherwise nothing.
std::string warn_of_downsampling(const PrometheusApi& api, std::string_view metric, Window window);

}  // namespace snug
