// VictoriaMetrics' export: raw samples as lines of JSON. Unlike its queries, it has no latency
// offset and no cache.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/json.h"
#include "base/text.h"
#include "usage/prometheus/end_marker.h"
#include "usage/prometheus/read_path.h"

namespace snug {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr const char* kSamplesPerLine = "10000";
constexpr std::size_t kMaxLineBytes = 64 << 20;
// A query for a time closer to now than the latency offset is moved back.
constexpr Seconds kUnsettled = 2 * kMinute;

class ExportReply : public Receiver {
 public:
  ExportReply(SeriesSink& sink, std::size_t selector, Window counted)
      : sink_(sink), selector_(selector), counted_(counted) {}

  // The samples that count_over_time would find in the counted window.
  std::int64_t count() const { return count_; }

  void begin(std::string_view content_type) override {
    line_.clear();
    count_ = 0;
    if (!content_type.starts_with("application/stream+json")) {
      throw PathUnavailable("it answered with '" + excerpt(content_type) + "'");
    }
  }

  void receive(std::string_view bytes) override {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
      line_ += bytes.substr(0, end);
      bytes.remove_prefix(end + 1);
      try {
        if (!line_.empty()) read_line();
      } catch (const simdjson::simdjson_error&) {
        // An error that comes late is plain text after the lines.
        throw DamagedReply("a line of the export is not a series");
      }
      line_.clear();
    }
    line_ += bytes;
    if (line_.size() > kMaxLineBytes) throw DamagedReply("a line of the export is over 64 MiB");
  }

  void finish() override {
    if (!line_.empty()) throw DamagedReply("the export ends in the middle of a line");
  }

 private:
  void read_line() {
    line_.reserve(line_.size() + simdjson::SIMDJSON_PADDING);
    ondemand::document series = parser_.iterate(line_.data(), line_.size(), line_.capacity());
    Labels labels;
    for (ondemand::field label : series["metric"].get_object()) {
      const std::string_view name = label.unescaped_key();
      labels.entries.emplace_back(name, std::string_view(label.value().get_string()));
    }
    samples_.clear();
    for (ondemand::value value : series["values"].get_array()) {
      // A stale marker is null, or in older versions a bare NaN.
      double number = 0;
      if (value.get_double().get(number) != simdjson::SUCCESS) {
        number = parse_number(trim(value.raw_json_token()))
                     .value_or(std::numeric_limits<double>::quiet_NaN());
      }
      samples_.push_back({0, number});
    }
    std::size_t count = 0;
    for (ondemand::value time : series["timestamps"].get_array()) {
      if (count < samples_.size()) samples_[count].ms = time.get_int64();
      ++count;
    }
    if (count != samples_.size()) throw DamagedReply("a series has not one time for each value");
    count_ += std::ranges::count_if(samples_, [&](const Sample& one) {
      return one.ms > counted_.start * 1000 && one.ms <= counted_.end * 1000 &&
             !std::isnan(one.value);
    });
    if (sink_.begin_series(selector_, labels)) sink_.add(samples_);
  }

  SeriesSink& sink_;
  std::size_t selector_;
  Window counted_;
  std::int64_t count_ = 0;
  ondemand::parser parser_;
  std::string line_;
  std::vector<Sample> samples_;
};

void ask_for_export(const PrometheusApi& api, const SeriesSelector& selector, Window window,
                    ExportReply& reply) {
  try {
    api.fetch("/api/v1/export",
              {{"match[]", selector.promql()},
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
      fmt::format("sum(count_over_time({}[{}s]))", selector.promql(), window.end - window.start);
  const Doc reply = parse_json(
      api.fetch("/api/v1/query",
                {{"query", query}, {"time", std::to_string(window.end)}, {"nocache", "1"}}),
      api.describe());
  api.require_whole(reply);
  for (const Doc& series : reply.at_path("data.result")) {
    const std::vector<std::string> value = series["value"].texts();
    if (!value.empty()) return std::llround(parse_number(value.back()).value_or(0));
  }
  return 0;
}

// An export does not say where it ends, so one that a proxy ends between two lines looks whole. The
// server's own count of the samples tells.
class ExportPath : public ReadPath {
 public:
  void read(const PrometheusApi& api, const Read& slice, SeriesSink& sink) override {
    const Window counted{slice.window.start, std::min(slice.window.end, now() - kUnsettled)};
    for (std::size_t index = 0; index < slice.selectors.size(); ++index) {
      ExportReply reply(sink, index, counted);
      read_until_whole([&] {
        ask_for_export(api, slice.selectors[index], slice.window, reply);
        return reply.count() >= count_samples(api, slice.selectors[index], counted);
      });
    }
  }
};

class ExportPath : public ReadPath {
 public:
  void read(const PrometheusApi& api, const Read& slice, SeriesSink& sink) override {
    for (std::size_t index = 0; index < slice.selectors.size(); ++index) {
      ExportReply reply(sink, index);
      try {
        api.fetch("/api/v1/export",
                  {{"match[]", slice.selectors[index].promql()},
                   {"start", std::to_string(slice.window.start)},
                   {"end", std::to_string(slice.window.end)},
                   {"max_rows_per_line", kSamplesPerLine}},
                  reply);
      } catch (const HttpError& error) {
        // Its 400 repeats the whole request before the cause, which is then cut off. A 422 is
        // halved.
        if (error.status() == 400 && api.backend().name == "VictoriaMetrics" &&
            !contains(error.cause(), "unsupported path")) {
          throw HttpError(422, error.cause(), "Check its -search flags, or use --read-path query");
        }
        throw_if_not_offered(error);
        throw;
      }
    }
  }
};

}  // namespace

std::unique_ptr<ReadPath> make_export_path() { return std::make_unique<ExportPath>(); }

}  // namespace snug
