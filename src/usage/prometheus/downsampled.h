#pragma once

#include <optional>
#include <string_view>

#include "base/warnings.h"
#include "usage/prometheus/api.h"

// Thanos may keep older data only in downsampled form. That has lost CPU's bursts, but keeps the
// highest sample of every hour, so the memory peak is all that snug takes from it.
namespace snug {

// The part of the window that is like that, with a warning.
std::optional<Window> find_downsampled_past(const PrometheusApi& api, std::string_view metric,
                                            Window window, Warnings& warnings);

// Gives `sink` each series' highest sample of every hour.
void read_hourly_peaks(const PrometheusApi& api, std::vector<SeriesSelector> selectors, Window past,
                       SeriesSink& sink);

}  // namespace snug
