#pragma once

#include <string>

#include "usage/prometheus/api.h"

namespace snug {

// Narrows `api` to what `selector` picks, which may be empty. Throws Error, with a list of the
// clusters, if that leaves none of the series of `metric`, or those of several clusters.
void choose_cluster(PrometheusApi& api, const std::string& selector, const std::string& metric,
                    Window window);

}  // namespace snug
