// VictoriaMetrics' export: raw samples as lines of JSON. Unlike its queries, it has no latency
// offset and no cache.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "history/prometheus/export_reply.h"
#include "history/prometheus/read_path.h"

namespace snug {
namespace {

constexpr const char* kSamplesPerLine = "10000";
// A query for a time closer to now than the latency offset is moved back.
constexpr Seconds kUnsettled = 2 * kMinute;

void ask_for_export(const PrometheusApi& api, const SeriesSelector& selector, Window window,
                    ExportReply& reply) {
  try {
    api.fetch("/api/v1/export",
              {{"match[]", api.promql(selector)},
               {"start", std::to_string(window.start)},
               {"end", std::to_string(window.end)},
               {"max_rows_per_line", kSamplesPerLine}},
              reply);
  } catch (const HttpError& error) {
    // Its 400 repeats the whole request before the cause, which is then cut off. A 422 is halved.
    if (error.status() == 400 && api.backend().name == "VictoriaMetrics" &&
        !contains(error.cause(), "unsupported path")) {
      throw HttpError(422, error.cause(), "Check its -search flags, or use --read-path query");
    }
    throw_if_not_offered(error);
    throw;
  }
}

std::int64_t count_samples(const PrometheusApi& api, const SeriesSelector& selector,
                           Window window) {
  if (window.end <= window.start) return 0;
  const std::string query =
      fmt::format("sum(count_over_time({}[{}s]))", api.promql(selector), window.end - window.start);
  for (const Doc& series : api.evaluate(query, window.end, api.backend().for_raw_samples)) {
    const std::vector<std::string> value = series["value"].texts();
    if (!value.empty()) return std::llround(parse_number(value.back()).value_or(0));
  }
  return 0;
}

}  // namespace

// An export does not say where it ends, so one that a proxy ends between two lines looks whole. The
// server's own count of the samples tells.
void read_by_export(const PrometheusApi& api, const Read& read, SeriesSink& sink) {
  const Window counted{read.window.start, std::min(read.window.end, api.env().now() - kUnsettled)};
  for (std::size_t index = 0; index < read.selectors.size(); ++index) {
    ExportReply reply(sink, index, counted);
    read_until_whole([&] {
      ask_for_export(api, read.selectors[index], read.window, reply);
      return reply.count() >= count_samples(api, read.selectors[index], counted);
    });
  }
}

}  // namespace snug
