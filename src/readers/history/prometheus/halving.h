#pragma once

#include <functional>
#include <vector>

#include "base/http/http.h"
#include "history/prometheus/series.h"

namespace snug {

constexpr Seconds kShortestRequest = 10 * kMinute;

// Whether a server refused a request for its size, so that a smaller one may pass.
bool hit_a_limit(const HttpError& error);

// What to halve first when the server does not say which limit it was.
enum class HalveFirst { kTime, kSeries };

using AskForPart = std::function<void(const std::vector<SeriesSelector>&, Window)>;

// Covers the window in parts of at most `length`, each series oldest first. A part that hits a
// limit is halved, by time or by the names that it asks for; every selector keeps its place.
// Gives the length that passed. Throws the server's error once there is nothing left to halve.
Seconds ask_in_parts(const std::vector<SeriesSelector>& selectors, Window window, Seconds length,
                     HalveFirst first, const AskForPart& ask);

}  // namespace snug
