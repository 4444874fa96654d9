#pragma once

#include "cluster/store/store.h"
#include "history/prometheus/history.h"

namespace snug {

// A day is closed once no sample of it can be expected any more.
constexpr Seconds kOpenAfterItsEnd = 3 * kHour;

std::vector<ContainerKey> keys_of(const Workload& workload);

// Reads from Prometheus what the store lacks of these workloads in `options.window`, and saves it a
// batch at a time. The result has no summaries. Throws Error if nothing could be read.
History catch_up(Store& store, const std::vector<Endpoint>& candidates,
                 std::span<const Workload* const> wanted, std::span<const Workload> all,
                 const PrometheusOptions& options, Warnings& warnings);

struct StoredSpan {
  Timestamp read_until = 0;     // The least of any container that Prometheus was ever asked for.
  Timestamp sampled_until = 0;  // The most of any.
};

// Puts in `history` what the store holds of these workloads in its window. A workload that failed
// to be read keeps that failure only if the store lacks part of its past. One that has not been
// read up to about `until` gets a hold.
StoredSpan recall(Store& store, std::span<const Workload* const> wanted, Timestamp until,
                  History& history);

}  // namespace snug
