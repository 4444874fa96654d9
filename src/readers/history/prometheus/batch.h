#pragma once

#include <map>
#include <span>
#include <vector>

#include "history/prometheus/series_discovery.h"

namespace snug {

// Whole workloads of one namespace, which one thread reads and folds.
using Batch = std::span<const WorkloadSeries>;

std::vector<Batch> make_batches(const std::vector<WorkloadSeries>& sorted);

// Throws Error, and then none of the batch counts.
std::map<ContainerKey, Summary> read_batch(MetricsServer& server, Batch batch);

}  // namespace snug
