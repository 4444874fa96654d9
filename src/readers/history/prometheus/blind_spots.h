#pragma once

#include <vector>

#include "base/warnings.h"
#include "history/prometheus/server.h"

namespace snug {

// Looks for history that the server would leave out without a word, and either turns to a way that
// sees it or warns. Gives the holds for what stays unseen. Call it before any other thread uses the
// server.
std::vector<Hold> cover_blind_spots(MetricsServer& server, const PrometheusOptions& options,
                                    Warnings& warnings);

}  // namespace snug
