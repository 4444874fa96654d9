#include "history/prometheus/export_reply.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/text.h"
#include "history/prometheus/read_path.h"

namespace snug {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t kMaxLineBytes = 64 << 20;

Labels labels_in(ondemand::value metric) {
  Labels labels;
  for (ondemand::field label : metric.get_object()) {
    const std::string_view name = label.unescaped_key();
    labels.entries.emplace_back(name, std::string_view(label.value().get_string()));
  }
  return labels;
}

// A stale marker is null, or in older versions a bare NaN.
double number_in(ondemand::value value) {
  if (double number = 0; value.get_double().get(number) == simdjson::SUCCESS) return number;
  const std::string_view token = trim(value.raw_json_token());
  if (contains("{}[],:", token.substr(0, 1))) throw DamagedReply("a value is not a number");
  return parse_number(token).value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

struct ExportReply::Parser : ondemand::parser {};

ExportReply::ExportReply(SeriesSink& sink, std::size_t selector, Window counted)
    : sink_(sink), selector_(selector), counted_(counted), parser_(std::make_unique<Parser>()) {}

ExportReply::~ExportReply() = default;

void ExportReply::begin(std::string_view content_type) {
  line_.clear();
  count_ = 0;
  if (!content_type.starts_with("application/stream+json")) {
    throw PathUnavailable("it answered with '" + excerpt(content_type) + "'");
  }
}

void ExportReply::receive(std::string_view bytes) {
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

void ExportReply::finish() {
  if (!line_.empty()) throw DamagedReply("the export ends in the middle of a line");
}

void ExportReply::read_line() {
  line_.reserve(line_.size() + simdjson::SIMDJSON_PADDING);
  ondemand::document series = parser_->iterate(line_.data(), line_.size(), line_.capacity());
  std::optional<Labels> labels;
  std::vector<std::int64_t> times;
  samples_.clear();
  // In one pass, since simdjson aborts if a search by key goes back over broken JSON.
  for (ondemand::field field : series.get_object()) {
    const std::string_view key = field.unescaped_key();
    if (key == "metric") {
      labels = labels_in(field.value());
    } else if (key == "values") {
      for (ondemand::value one : field.value().get_array()) samples_.push_back({0, number_in(one)});
    } else if (key == "timestamps") {
      times.reserve(samples_.size());
      for (ondemand::value time : field.value().get_array()) times.push_back(time.get_int64());
    }
  }
  if (!labels) throw DamagedReply("a line of the export is not a series");
  if (times.size() != samples_.size())
    throw DamagedReply("a series has not one time for each value");
  for (std::size_t at = 0; at < times.size(); ++at) samples_[at].ms = times[at];
  count_ += std::ranges::count_if(samples_, [&](const Sample& one) {
    return one.ms > counted_.start * 1000 && one.ms <= counted_.end * 1000 &&
           !std::isnan(one.value);
  });
  if (sink_.begin_series(selector_, *labels)) sink_.add(samples_);
}

}  // namespace snug
