#include "history/prometheus/downsampled.h"

#include <fmt/format.h>

#include "history/prometheus/halving.h"
#include "history/prometheus/matrix_reply.h"

namespace snug {

std::optional<Window> find_downsampled_past(const PrometheusApi& api, std::string_view metric,
                                            Window window, Warnings& warnings,
                                            std::vector<Hold>& holds) {
  if (!api.backend().downsamples) return std::nullopt;
  const std::string count = "count(" + api.promql(api.narrowed({std::string(metric)})) + ")";
  const auto has_data = [&](Timestamp time, const char* resolution) {
    return !api.evaluate(count, time, {{"max_source_resolution", resolution}}).children().empty();
  };
  try {
    if (has_data(window.start, "0s")) return std::nullopt;
    Window begins = window;
    while (begins.end - begins.start > kHour) {
      const Timestamp middle = begins.start + (begins.end - begins.start) / 2;
      (has_data(middle, "0s") ? begins.end : begins.start) = middle;
    }
    if (!has_data(begins.start, "1h") && !has_data(window.start, "1h")) return std::nullopt;
    warnings.add(fmt::format(
        "{} has only downsampled data before about {}. Of that time, only the memory peak "
        "counts. For the rest, raise the compactor's --retention.resolution-raw.",
        api.describe(), format_time(begins.end)));
    return Window{window.start, begins.end};
  } catch (const Error& error) {
    warnings.add("cannot tell whether the older part of the history is only downsampled: " +
                 error.cause() + ".");
    holds.push_back({Resource::kMemory, "older peaks unread",
                     "The server did not say whether older peaks exist only in downsampled form. "
                     "Run it again when the server is well."});
    return std::nullopt;
  }
}

void read_hourly_peaks(const PrometheusApi& api, std::vector<SeriesSelector> selectors, Window past,
                       SeriesSink& sink) {
  for (SeriesSelector& selector : selectors) selector = api.narrowed(std::move(selector));
  const AskForPart ask = [&](const std::vector<SeriesSelector>& some, Window part) {
    for (std::size_t index = 0; index < some.size(); ++index) {
      const auto pass_on = [&](const Doc& metric, std::span<Sample> samples) {
        if (sink.begin_series(index, named_labels(metric, some[index].metric))) sink.add(samples);
      };
      // A step looks back, so the last one must not fall short of the end.
      ask_for_samples(api, "/api/v1/query_range",
                      {{"query", fmt::format("max_over_time({}[1h])", api.promql(some[index]))},
                       {"start", std::to_string(part.start + kHour)},
                       {"end", std::to_string(part.end + kHour)},
                       {"step", std::to_string(kHour)},
                       {"max_source_resolution", "1h"}},
                      pass_on);
    }
  };
  ask_in_parts(selectors, past, 7 * kDay, HalveFirst::kTime, ask);
}

}  // namespace snug
