#pragma once

#include <map>
#include <mutex>
#include <string>

#include "history/fold.h"
#include "history/prometheus/api.h"
#include "history/prometheus/pod_names.h"
#include "history/prometheus/read_path.h"
#include "history/prometheus/scheme.h"

namespace snug {

constexpr const char* kHighWaterMetric = "container_memory_max_usage_bytes";
constexpr const char* kCacheMetric = "container_memory_cache";  // With tmpfs.
constexpr const char* kRssMetric = "container_memory_rss";
constexpr const char* kActiveFileMetric = "container_memory_total_active_file_bytes";

struct PodsToRead;

// Which of the series behind MemoryMarks a server has.
struct MarkSeries {
  bool high_water = false;
  bool cache = false;
  bool rss = false;
  bool active_file = false;
  bool pod_cgroups = false;
};

// Reads MemoryMarks. The server is asked only for series that it has. A failure is not thrown: it
// marks the containers.
class MarkReader {
 public:
  // `known_until` is as in PrometheusOptions.
  MarkReader(const PrometheusApi& api, SampleReader& reader, Window window, Timestamp known_until)
      : api_(api), reader_(reader), window_(window), known_until_(known_until) {}

  // Call it once, before `read`.
  void probe(const Scheme& scheme);
  // Fills `marks` of each of `pods`, whose usage has been read. Safe from any thread.
  void read(const PodsToRead& group, std::map<PodContainer, PodUsage>& pods);
  // The cause of the first failure. Empty if there was none.
  std::string failure() const;

 private:
  void fail(const Error& error);

  const PrometheusApi& api_;
  SampleReader& reader_;
  Window window_;
  Timestamp known_until_;
  MarkSeries has_;
  bool probe_failed_ = false;
  mutable std::mutex mutex_;
  std::string failure_;
};

}  // namespace snug
