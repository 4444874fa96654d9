#pragma once

#include <span>
#include <vector>

#include "history/prometheus/series_discovery.h"

namespace snug {

// Whole workloads of one namespace, which one thread reads and folds.
using Batch = std::span<const WorkloadSeries>;

std::vector<Batch> make_batches(const std::vector<WorkloadSeries>& sorted);

// Throws Error. The caller commits.
void read_batch(MetricsServer& server, Batch batch, HistorySink& sink);

}  // namespace snug
