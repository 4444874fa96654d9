#pragma once

#include <string_view>
#include <vector>

#include "base/time.h"

namespace snug {

class PrometheusApi;

// What sets one kind of server apart. The defaults are for one that could not be told.
struct MetricsBackend {
  std::string_view name;
  std::vector<std::string_view> read_paths = {"stream", "samples", "export", "query"};
  Seconds longest_read = 30 * kDay;  // Azure Monitor refuses over 32 days.
  bool lists_series = true;          // False where /series would leave some out.
  bool may_cut_lists = true;         // Whether that has to be probed.
  bool downsamples = false;
};

// By the host's name, the build information, or what the server refuses. Never throws for a
// server that will not say.
MetricsBackend detect_backend(const PrometheusApi& api, std::string_view host,
                              std::string_view metric, Window window);

}  // namespace snug
