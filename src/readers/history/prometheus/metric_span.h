#pragma once

#include <optional>
#include <string>

#include "history/prometheus/api.h"

namespace snug {

// The search for older samples ends this long before the window does.
constexpr Seconds kFarthestLook = 400 * kDay;

// From a metric's oldest sample to its newest, to within a minute. Nothing if it has none in the
// window. It looks at single moments, which costs a large server little, and so it may miss a short
// stretch of samples beyond a gap. Throws Error.
std::optional<Window> find_span(const PrometheusApi& api, const std::string& metric, Window window);

}  // namespace snug
