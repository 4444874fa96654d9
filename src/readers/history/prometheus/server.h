#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "history/prometheus/api.h"
#include "history/prometheus/history.h"
#include "history/prometheus/memory_marks.h"
#include "history/prometheus/read_path.h"
#include "history/prometheus/scheme.h"

namespace snug {

constexpr const char* kCpuMetric = "container_cpu_usage_seconds_total";
constexpr const char* kMemoryMetric = "container_memory_working_set_bytes";
constexpr const char* kCfsPeriodsMetric = "container_cpu_cfs_periods_total";
constexpr const char* kCfsThrottledMetric = "container_cpu_cfs_throttled_periods_total";
constexpr const char* kOomEventsMetric = "container_oom_events_total";

// A server that is known to have the usage metrics. Safe from any thread.
struct MetricsServer {
  // Throws Error if it cannot be reached or lacks them.
  MetricsServer(const Endpoint& endpoint, const PrometheusOptions& options)
      : MetricsServer(endpoint, options, options.window) {}
  // Looks for them in `probed`.
  MetricsServer(const Endpoint& endpoint, const PrometheusOptions& options, Window probed);

  Window window;
  SchemeProbe schemes;
  PrometheusApi api;
  SampleReader reader;
  MarkReader marks;
  std::vector<std::string> namespace_labels;
  std::vector<std::string> state_namespace_labels{"namespace", "exported_namespace"};
  std::vector<std::string> place_labels;
  bool has_throttling = false;
  bool has_oom_events = false;
  std::optional<Window> downsampled_past;
};

// The first candidate that has them, and its index. Throws the first one's Error if none has.
std::pair<std::size_t, std::unique_ptr<MetricsServer>> first_with_usage(
    const std::vector<Endpoint>& candidates, const PrometheusOptions& options);

// Looks for history that the server would leave out without a word, and either turns to a way that
// sees it or warns. Gives the holds for what stays unseen. Call it before any other thread uses the
// server.
std::vector<Hold> cover_blind_spots(MetricsServer& server, const PrometheusOptions& options,
                                    Warnings& warnings);

}  // namespace snug
