// The query API. A range selector in an instant query gives raw samples, so no step can skip a
// peak. Requests are cut by time to a size that both ends hold with ease.

#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>
#include <limits>

#include "base/text.h"
#include "usage/prometheus/read_path.h"

namespace snug {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::int64_t kSamplesPerRequest = 120'000;
constexpr Seconds kShortestSlice = 10 * kMinute;
// Azure Monitor refuses a query over more than 32 days.
constexpr Seconds kLongestSlice = 30 * kDay;

class QueryPath : public ReadPath {
 public:
  void read(const PrometheusApi& api, const Read& read, SeriesSink& sink) override {
    const auto series = static_cast<std::int64_t>(std::max<std::size_t>(read.series_at_once, 1));
    for (std::size_t index = 0; index < read.selectors.size(); ++index) {
      for (Timestamp from = read.window.start; from < read.window.end;) {
        const Seconds length =
            std::clamp(budget_ * spacing_ / series, kShortestSlice, kLongestSlice);
        const Timestamp to = std::min(from + length, read.window.end);
        try {
          read_slice(api, read.selectors[index], {from, to}, index, sink);
          from = to;
        } catch (const HttpError& error) {
          if (!hit_a_limit(error) || to - from <= kShortestSlice) throw;
          budget_ = std::min<std::int64_t>(budget_, (to - from) * series / spacing_ / 2);
        }
      }
    }
  }

 private:
  void read_slice(const PrometheusApi& api, const SeriesSelector& selector, Window slice,
                  std::size_t index, SeriesSink& sink) {
    // One second more, because since Prometheus 3 a range leaves out its start.
    const std::string query =
        fmt::format("{}[{}s]", selector.promql(), slice.end - slice.start + 1);
    std::string text = api.fetch(
        "/api/v1/query",
        {{"query", query}, {"time", std::to_string(slice.end)}, {"max_source_resolution", "0s"}});
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    Doc envelope = Doc::map();
    try {
      ondemand::parser parser;
      ondemand::document reply = parser.iterate(text.data(), text.size(), text.capacity());
      for (ondemand::field field : reply.get_object()) {
        const std::string_view key = field.unescaped_key();
        if (key == "data") {
          for (ondemand::object series : field.value()["result"]) read_series(series, index, sink);
        } else {
          envelope.set(key, read_plain(field.value()));
        }
      }
    } catch (const simdjson::simdjson_error&) {
      throw Error(api.describe() + " answered a query with something other than samples",
                  "Check the server and any proxy in front of it, and try again");
    }
    api.require_whole(envelope);
  }

  // Enough for `status`, `error`, `warnings` and `isPartial`.
  static Doc read_plain(ondemand::value value) {
    const ondemand::json_type type = value.type();
    if (type == ondemand::json_type::string) return std::string_view(value.get_string());
    if (type == ondemand::json_type::boolean) return static_cast<bool>(value.get_bool());
    if (type != ondemand::json_type::array) return {};
    Doc list = Doc::list();
    for (ondemand::value item : value.get_array()) list.push(std::string_view(item.get_string()));
    return list;
  }

  void read_series(ondemand::object series, std::size_t index, SeriesSink& sink) {
    Labels labels;
    for (ondemand::field label : series["metric"].get_object()) {
      const std::string_view name = label.unescaped_key();
      labels.entries.emplace_back(name, std::string_view(label.value().get_string()));
    }
    if (!sink.begin_series(index, labels)) return;
    std::vector<Sample> samples;
    for (ondemand::array pair : series["values"].get_array()) {
      Sample sample{0, std::numeric_limits<double>::quiet_NaN()};
      for (ondemand::value part : pair) {
        if (part.type() == ondemand::json_type::number) {
          sample.ms = std::llround(std::clamp(double(part.get_double()), 0.0, 1e12) * 1000);
        } else if (const auto value = parse_number(part.get_string())) {
          sample.value = *value;
        }
      }
      samples.push_back(sample);
    }
    sink.add(samples);
    note_spacing(samples);
  }

  void note_spacing(const std::vector<Sample>& samples) {
    if (samples.size() < 10) return;
    const auto span = (samples.back().ms - samples.front().ms) / 1000;
    const Seconds seen = std::clamp<Seconds>(span / (std::ssize(samples) - 1), 1, kMinute);
    spacing_ = spacing_seen_.exchange(true) ? std::min<Seconds>(spacing_, seen) : seen;
  }

  // Learned from the replies, and shared by all threads.
  std::atomic<std::int64_t> budget_ = kSamplesPerRequest;
  std::atomic<Seconds> spacing_ = 30;
  std::atomic<bool> spacing_seen_ = false;
};

}  // namespace

std::unique_ptr<ReadPath> make_query_path() { return std::make_unique<QueryPath>(); }

}  // namespace snug
