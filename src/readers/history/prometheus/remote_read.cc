// Remote read. Streamed, the server sends its chunks as they are stored, at almost no cost to it.
// As samples, it decodes them first, whatever their encoding.

#include <snappy.h>

#include <protozero/pbf_writer.hpp>

#include "history/prometheus/read_path.h"
#include "history/prometheus/remote_read.h"

namespace snug {
namespace {

// The field numbers are those of Prometheus's prompb/remote.proto.
enum ResponseType { kSamples = 0, kStreamedXorChunks = 1 };

std::string encode_request(const Read& read, ResponseType type) {
  constexpr int kEquals = 0;
  constexpr int kMatches = 2;
  std::string message;
  protozero::pbf_writer request(message);
  for (const SeriesSelector& selector : read.selectors) {
    protozero::pbf_writer query(request, 1);
    const Window window =
        &selector == &read.selectors.back() ? read.last_window.value_or(read.window) : read.window;
    query.add_int64(1, window.start * 1000);
    query.add_int64(2, window.end * 1000);
    std::vector<Matcher> matchers = selector.matchers;
    matchers.push_back({"__name__", {selector.metric}});
    for (const Matcher& matcher : matchers) {
      protozero::pbf_writer field(query, 3);
      field.add_enum(1, (matcher.is_pattern() ? kMatches : kEquals) + (matcher.negated ? 1 : 0));
      field.add_string(2, matcher.label);
      field.add_string(3, matcher.operand());
    }
  }
  request.add_enum(2, type);
  std::string compressed;
  snappy::Compress(message.data(), message.size(), &compressed);
  return compressed;
}

void remote_read(const PrometheusApi& api, const Read& read, ResponseType type,
                 Receiver& receiver) {
  try {
    api.stream({.path = "/api/v1/read",
                .headers = {"Content-Type: application/x-protobuf", "Content-Encoding: snappy",
                            "X-Prometheus-Remote-Read-Version: 0.1.0"},
                .body = encode_request(read, type),
                .accept_gzip = false},
               receiver);
  } catch (const HttpError& error) {
    throw_if_not_offered(error);
    throw;
  }
}

}  // namespace

void read_by_samples(const PrometheusApi& api, const Read& read, SeriesSink& sink) {
  SamplesReply receiver(sink, read.selectors.size());
  remote_read(api, read, kSamples, receiver);
}

void read_by_stream(const PrometheusApi& api, const Read& read, SeriesSink& sink) {
  FrameReceiver receiver(sink, read.selectors.size());
  remote_read(api, read, kStreamedXorChunks, receiver);
}

}  // namespace snug
