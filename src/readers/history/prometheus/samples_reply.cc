#include "history/prometheus/remote_read.h"

#include <snappy.h>

#include <protozero/pbf_reader.hpp>

#include "base/text.h"
#include "history/prometheus/read_path.h"

namespace snug {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;
constexpr auto kBytesField = pbf_wire_type::length_delimited;

// A request is for under 10 MiB. One that brings more than this is halved.
constexpr std::size_t kMaxBytes = 128 << 20;

void require_bounded(std::size_t bytes) {
  if (bytes <= kMaxBytes) return;
  throw HttpError(200, "the answer to a remote read is too large (over 128 MiB)",
                  "Use --read-path query");
}

// The field numbers are those of Prometheus's prompb/types.proto.
void read_samples(pbf_reader series, std::vector<Sample>& samples) {
  samples.clear();
  while (series.next(2, kBytesField)) {
    Sample& sample = samples.emplace_back();
    for (pbf_reader field = series.get_message(); field.next();) {
      if (field.tag_and_type() == tag_and_type(1, pbf_wire_type::fixed64)) {
        sample.value = field.get_double();
      } else if (field.tag_and_type() == tag_and_type(2, pbf_wire_type::varint)) {
        sample.ms = field.get_int64();
      } else {
        field.skip();
      }
    }
  }
}

}  // namespace

void SamplesReply::begin(std::string_view content_type) {
  compressed_.clear();
  // Older Cortex names no type, so Go's server guesses one.
  if (!content_type.starts_with("application/x-protobuf") &&
      !content_type.starts_with("application/octet-stream")) {
    throw PathUnavailable("it answered with '" + excerpt(content_type) + "'");
  }
}

void SamplesReply::receive(std::string_view bytes) {
  require_bounded(compressed_.size() + bytes.size());
  compressed_ += bytes;
}

void SamplesReply::finish() {
  std::size_t length = 0;
  std::string message;
  if (snappy::GetUncompressedLength(compressed_.data(), compressed_.size(), &length)) {
    require_bounded(length);
  }
  if (!snappy::Uncompress(compressed_.data(), compressed_.size(), &message)) {
    throw DamagedReply("it is not a whole snappy block");
  }
  std::size_t selector = 0;
  std::vector<Sample> samples;
  try {
    for (pbf_reader results(message); results.next(1, kBytesField); ++selector) {
      if (selector == selector_count_) throw DamagedReply("it answers a query that was not asked");
      for (pbf_reader result = results.get_message(); result.next(1, kBytesField);) {
        const auto series = result.get_view();
        const Labels labels = labels_of_series({series.data(), series.size()});
        if (!sink_.begin_series(selector, labels)) continue;
        read_samples(pbf_reader(series), samples);
        sink_.add(samples);
      }
    }
  } catch (const protozero::exception&) {
    throw DamagedReply("it is not valid protobuf");
  }
  if (selector != selector_count_) throw DamagedReply("it leaves a query unanswered");
}

}  // namespace snug
