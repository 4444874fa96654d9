#include "usage/prometheus/raw_retention.h"

#include <fmt/format.h>

#include "base/json.h"

namespace snug {

void warn_of_downsampling(const PrometheusApi& api, std::string_view metric, Window window,
                          Warnings& warnings) {
  if (!api.backend().downsamples) return;
  const std::string count = "count(" + api.narrowed({std::string(metric)}).promql() + ")";
  const auto has_data = [&](Timestamp time, const char* resolution) {
    const Doc reply =
        parse_json(api.fetch("/api/v1/query", {{"query", count},
                                               {"time", std::to_string(time)},
                                               {"max_source_resolution", resolution}}),
                   api.describe());
    api.require_whole(reply);
    return !reply["data"]["result"].children().empty();
  };
  try {
    if (has_data(window.start, "0s")) return;
    Window begins = window;
    while (begins.end - begins.start > kHour) {
      const Timestamp middle = begins.start + (begins.end - begins.start) / 2;
      (has_data(middle, "0s") ? begins.end : begins.start) = middle;
    }
    if (!has_data(begins.start, "1h")) return;
    warnings.add(fmt::format(
        "{} has only downsampled data before about {}. snug reads raw samples, so a peak before "
        "then is not counted. Raise the compactor's --retention.resolution-raw, or shorten "
        "--history.",
        api.describe(), format_time(begins.end)));
  } catch (const Error& error) {
    warnings.add("cannot tell whether the older part of the history is only downsampled: " +
                 error.cause() + ".");
  }
}

}  // namespace snug
