#pragma once

#include <span>
#include <string>

#include "base/http/http.h"
#include "base/warnings.h"
#include "history/summary.h"

namespace snug {

struct PrometheusOptions {
  Window window;
  std::string read_path = "auto";  // Or one of read_path_names().
  // "NAMESPACE,POD,CONTAINER", the names of those labels. Empty probes for them.
  std::string label_names;
  std::string selector;  // Label matchers for one cluster of a store. May be empty.
};

std::vector<std::string> read_path_names();

// Reads the history of these workloads from the first candidate that has usage metrics. `all` is
// every workload that is known, so that one does not claim another's pods.
// Throws Error if there is no result at all; a part that failed is in `failures` and `warnings`.
History read_prometheus(const std::vector<Endpoint>& candidates,
                        std::span<const Workload* const> wanted, std::span<const Workload> all,
                        const PrometheusOptions& options, Warnings& warnings);

}  // namespace snug
