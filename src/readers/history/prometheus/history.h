#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/http/http.h"
#include "base/warnings.h"
#include "history/busiest.h"

namespace snug {

struct PrometheusOptions {
  Window window;
  std::string read_path = "auto";  // Or one of read_path_names().
  // "NAMESPACE,POD,CONTAINER", the names of those labels. Empty probes for them.
  std::string label_names;
  std::string selector;  // Label matchers for one cluster of a store. May be empty.
  // These two are for a read that adds to a store. What happened before `known_until` has been read
  // already, and a server need only have usage somewhere in `whole`.
  Timestamp known_until = 0;
  std::optional<Window> whole;
  OnPodUsage on_usage;  // May be empty.
};

// The server answers, but lacks the usage metrics.
struct NoUsageMetrics : Error {
  using Error::Error;
};

std::vector<std::string> read_path_names();

// Reads the history of these workloads from the first candidate that has usage metrics. `all` is
// every workload that is known, so that one does not claim another's pods.
// Throws Error if there is no result at all; a part that failed is in `failures` and `warnings`.
History read_prometheus(const std::vector<Endpoint>& candidates,
                        std::span<const Workload* const> wanted, std::span<const Workload> all,
                        const PrometheusOptions& options, Warnings& warnings);

// The warning for a read that gave no summary.
std::string no_usage_found(const std::string& server, Window window);

// Takes what is read of some whole workloads, a workload at a time and from one thread. None of it
// counts before `commit`, and an Error from any call fails them all.
class HistorySink {
 public:
  virtual ~HistorySink() = default;
  virtual void add_usage(const ContainerKey& key, PodId id, const PodUsage& pod) = 0;
  virtual void add_kills(const ContainerKey& key, const std::vector<Kill>& kills) = 0;
  virtual void add_hold(const WorkloadKey& key, const Hold& hold) = 0;
  virtual void commit() = 0;
};

// From any thread. `history` is the result so far, with the holds of the whole read.
using OpenSink = std::function<std::unique_ptr<HistorySink>(std::span<const Workload* const> batch,
                                                            History& history)>;

// As read_prometheus, but what is read goes to sinks. A workload with no series gets one too.
History stream_prometheus(const std::vector<Endpoint>& candidates,
                          std::span<const Workload* const> wanted, std::span<const Workload> all,
                          const PrometheusOptions& options, const OpenSink& open_sink,
                          Warnings& warnings);

}  // namespace snug
