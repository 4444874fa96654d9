#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "base/url.h"
#include "history/prometheus/series.h"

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
  LabelSyntax label_syntax = LabelSyntax::kQuoted;
  // A vendor's own parameters. They go to no other server, since Google refuses unknown ones.
  QueryParameters for_whole_answers;  // In every request.
  QueryParameters for_raw_samples;    // In queries of samples.
};

// By its address, or by its build information. Nothing for a server that will not say.
// Throws HttpError if it cannot be reached.
std::optional<MetricsBackend> identify_backend(const PrometheusApi& api, std::string_view host,
                                               std::string_view prefix);

// For a server that has answered but did not say what it is: by what it refuses.
MetricsBackend guess_backend(const PrometheusApi& api, std::string_view metric, Window window);

}  // namespace snug
