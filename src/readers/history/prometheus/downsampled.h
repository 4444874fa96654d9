#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/warnings.h"
#include "history/prometheus/api.h"
#include "kube/hold.h"

// Thanos may keep older data only in downsampled form. That has lost CPU's bursts, but keeps the
// highest sample of every hour, so the memory peak is all that snug takes from it.
namespace snug {

// The part of the window that is like that, with a warning. If it cannot tell, it adds a hold.
std::optional<Window> find_downsampled_past(const PrometheusApi& api, std::string_view metric,
                                            Window window, Warnings& warnings,
                                            std::vector<Hold>& holds);

// Gives `sink` each series' highest sample of every hour.
void read_hourly_peaks(const PrometheusApi& api, std::vector<SeriesSelector> selectors, Window past,
                       SeriesSink& sink);

}  // namespace snug
