#pragma once

#include <string_view>

#include "base/warnings.h"
#include "usage/prometheus/api.h"

namespace snug {

// Thanos may keep older data only in downsampled form, which snug does not read. Warns if part
// of the window is like that.
void warn_of_downsampling(const PrometheusApi& api, std::string_view metric, Window window,
                          Warnings& warnings);

}  // namespace snug
