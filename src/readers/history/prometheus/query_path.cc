// The query API. A range selector in an instant query gives raw samples, so no step can skip a
// peak. Where scrapes are close together, the engine picks each minute's highest working set, which
// is all that a summary keeps of it. Counters stay raw: rate() has another definition.

#include <fmt/format.h>

#include <algorithm>

#include "history/prometheus/matrix_reply.h"
#include "history/prometheus/server.h"

namespace snug {
namespace {

// With wider scrapes, the engine's steps cost more than the samples that they save.
constexpr Seconds kDenseSpacing = 20;
// VictoriaMetrics hides or repeats a function's newest points, so the end is always read raw.
constexpr Seconds kRawEnd = 10 * kMinute;
constexpr Seconds kShortestPeakQuery = 30 * kMinute;

Timestamp query_minute_of(Timestamp time) { return time / kMinute * kMinute; }

class SliceQueries {
 public:
  SliceQueries(const PrometheusApi& api, const Read& slice, SeriesSink& sink)
      : api_(api), slice_(slice), sink_(sink) {}

  void read(std::size_t index) {
    const Window part = slice_.window;
    const Window whole = slice_.whole.value_or(part);
    // A query front end may move the steps back by up to a minute, so each edge has one to spare.
    const Window inner{query_minute_of(whole.start) + 2 * kMinute,
                       query_minute_of(whole.end - kRawEnd)};
    const Window minutes{std::max(inner.start, query_minute_of(part.start)),
                         std::min(inner.end, query_minute_of(part.end) + 2 * kMinute)};
    if (!dense_ || slice_.selectors[index].metric != kMemoryMetric ||
        minutes.end - minutes.start < kShortestPeakQuery) {
      return read_raw(index, part);
    }
    if (part.start < minutes.start) read_raw(index, {part.start, minutes.start});
    read_peaks(index, minutes);
    if (part.end >= minutes.end - kMinute) read_raw(index, {minutes.end - kMinute, part.end});
  }

 private:
  void read_raw(std::size_t index, Window part) {
    // One second more, because since Prometheus 3 a range leaves out its start.
    const std::string query =
        fmt::format("{}[{}s]", api_.promql(slice_.selectors[index]), part.end - part.start + 1);
    ask("/api/v1/query", {{"query", query}, {"time", std::to_string(part.end)}}, index,
        [&](std::span<Sample> samples) {
          dense_ = dense_ || spacing_of(samples).value_or(kMinute) <= kDenseSpacing;
        });
  }

  // Each step is the last millisecond of a clock minute.
  void read_peaks(std::size_t index, Window minutes) {
    ask("/api/v1/query_range",
        {{"query", fmt::format("max_over_time({}[1m])", api_.promql(slice_.selectors[index]))},
         {"start", fmt::format("{}.999", minutes.start + kMinute - 1)},
         {"end", fmt::format("{}.999", minutes.end - 1)},
         {"step", "60"}},
        index, [](std::span<Sample> samples) {
          for (Sample& sample : samples) sample.ms = (sample.ms - 1) / kMinuteMs * kMinuteMs;
        });
  }

  void ask(const std::string& path, QueryParameters parameters, std::size_t index,
           const std::function<void(std::span<Sample>)>& prepare) {
    ask_for_samples(api_, path, std::move(parameters),
                    [&](const Doc& metric, std::span<Sample> samples) {
                      prepare(samples);
                      const Labels labels = named_labels(metric, slice_.selectors[index].metric);
                      if (sink_.begin_series(index, labels)) sink_.add(samples);
                    });
  }

  const PrometheusApi& api_;
  const Read& slice_;
  SeriesSink& sink_;
  bool dense_ = false;  // Going by the CPU counters, which are read first.
};

}  // namespace

void read_by_query(const PrometheusApi& api, const Read& read, SeriesSink& sink) {
  SliceQueries queries(api, read, sink);
  for (std::size_t index = 0; index < read.selectors.size(); ++index) queries.read(index);
}

}  // namespace snug
