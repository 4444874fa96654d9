#include "usage/prometheus/export_reply.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "usage/prometheus/read_path.h"

namespace snug {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t kMaxLineBytes = 64 << 20;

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

}  // namespace snug
