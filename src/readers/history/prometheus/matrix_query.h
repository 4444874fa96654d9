#pragma once

#include <functional>
#include <span>
#include <string>

#include "history/prometheus/api.h"

namespace snug {

// Sends a query whose answer is series of samples. `on_series` gets the labels and samples of each
// that has any. Throws Error.
void ask_for_samples(const PrometheusApi& api, const std::string& path, QueryParameters parameters,
                     const std::function<void(const Doc&, std::span<Sample>)>& on_series);

}  // namespace snug
