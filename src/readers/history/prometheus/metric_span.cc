#include "history/prometheus/metric_span.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/text.h"

namespace snug {
namespace {

constexpr int kGridSteps = 14;
constexpr Seconds kLookback = 5 * kMinute;
constexpr Seconds kMostPoints = 10'000;  // Of one range query.

class SpanSearch {
 public:
  SpanSearch(const PrometheusApi& api, const std::string& metric, Window window)
      : api_(api),
        query_("max(timestamp(" + api.promql(api.narrowed({metric})) + "))"),
        window_(window) {}

  std::optional<Window> find() const {
    const auto oldest = first_along(window_.start, window_.end);
    if (!oldest) return scan();
    const auto newest = first_along(window_.end, window_.start);
    return Window{*oldest <= window_.start ? go_back(*oldest) : *oldest, newest.value_or(*oldest)};
  }

 private:
  Doc series_of(const std::string& path, QueryParameters parameters) const {
    parameters.emplace_back("query", query_);
    const Doc reply = api_.fetch_whole(path, parameters);
    const Doc& result = reply.at_path("data.result");
    return result.children().empty() ? Doc() : result.children().front();
  }

  static std::optional<Timestamp> time_in(const Doc& point) {
    if (point.children().size() != 2) return std::nullopt;
    const auto seconds = parse_number(point.children()[1].text());
    if (!seconds || *seconds < 0 || *seconds > 1e11) return std::nullopt;
    return static_cast<Timestamp>(*seconds);
  }

  // The time of the last sample that counts at that moment.
  std::optional<Timestamp> sample_at(Timestamp moment) const {
    return time_in(series_of("/api/v1/query", {{"time", std::to_string(moment)}})["value"]);
  }

  // The sample at the edge between a moment that has none and one that has `sample`.
  Timestamp edge(Timestamp without, Timestamp with, Timestamp sample) const {
    while (std::abs(with - without) > kMinute) {
      const Timestamp middle = (with + without) / 2;
      const auto found = sample_at(middle);
      (found ? with : without) = middle;
      sample = found.value_or(sample);
    }
    return sample;
  }

  std::optional<Timestamp> first_along(Timestamp from, Timestamp to) const {
    const auto moment = [&](int step) { return from + (to - from) * step / kGridSteps; };
    for (int step = 0; step <= kGridSteps; ++step) {
      if (const auto sample = sample_at(moment(step))) {
        return step == 0 ? *sample : edge(moment(step - 1), moment(step), *sample);
      }
    }
    return std::nullopt;
  }

  Timestamp go_back(Timestamp sample) const {
    const Timestamp farthest = std::max<Timestamp>(window_.end - kFarthestLook, 0);
    Timestamp with = window_.start;
    for (Seconds stride = kDay; with > farthest; stride *= 2) {
      const Timestamp earlier = std::max(with - stride, farthest);
      const auto found = sample_at(earlier);
      if (!found) return edge(earlier, with, sample);
      with = earlier;
      sample = *found;
    }
    return sample;
  }

  // A metric that every moment of the grid missed is rare, and so cheap to follow throughout.
  std::optional<Window> scan() const {
    const Seconds step = std::max(kLookback, (window_.end - window_.start) / kMostPoints);
    const Doc series = series_of("/api/v1/query_range", {{"start", std::to_string(window_.start)},
                                                         {"end", std::to_string(window_.end)},
                                                         {"step", std::to_string(step)}});
    const std::vector<Doc>& points = series["values"].children();
    if (points.empty()) return std::nullopt;
    const auto oldest = time_in(points.front());
    const auto newest = time_in(points.back());
    if (!oldest || !newest) return std::nullopt;
    return Window{edge(*oldest - step - 1, *oldest, *oldest), *newest};
  }

  const PrometheusApi& api_;
  std::string query_;
  Window window_;
};

}  // namespace

std::optional<Window> find_span(const PrometheusApi& api, const std::string& metric,
                                Window window) {
  return SpanSearch(api, metric, window).find();
}

}  // namespace snug
