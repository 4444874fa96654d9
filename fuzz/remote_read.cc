// The input is a server's reply. Its first byte picks the form, and its second the size of the
// pieces in which it arrives.

#include <snappy.h>

#include <cmath>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "base/json.h"
#include "chunk.h"
#include "history/prometheus/export_reply.h"
#include "history/prometheus/matrix_reply.h"
#include "history/prometheus/read_path.h"
#include "history/prometheus/remote_read.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

struct Recorder : SeriesSink {
  static constexpr std::size_t kSelectors = 2;

  bool begin_series(std::size_t selector, const Labels& labels) override {
    promise(selector < kSelectors, "a series answers a query that was asked");
    series.push_back(labels.entries);
    return true;
  }
  void add(std::span<const Sample> more) override { append_raw(samples, more); }

  std::vector<Labels::Entries::Items> series;
  RawSamples samples;
};

struct FirstExport : ExportReply {
  FirstExport(SeriesSink& sink, std::size_t /*selectors*/) : ExportReply(sink, 0, {0, kDay}) {}
};

// Nothing if the reply is refused.
template <typename Decoder>
auto received(std::string_view type, std::string_view reply, std::size_t piece) {
  Recorder sink;
  Decoder decoder(sink, Recorder::kSelectors);
  std::optional<std::pair<decltype(sink.series), RawSamples>> result;
  try {
    decoder.begin(type);
    for (std::size_t at = 0; at < reply.size(); at += piece)
      decoder.receive(reply.substr(at, piece));
    decoder.finish();
    result.emplace(sink.series, sink.samples);
  } catch (const DamagedReply&) {
  } catch (const PathUnavailable&) {
  }
  return result;
}

template <typename Decoder>
bool check_reply(std::string_view type, std::string_view reply, std::size_t piece) {
  const auto whole = received<Decoder>(type, reply, reply.size());
  promise(whole == received<Decoder>(type, reply, piece), "it does not matter how a reply arrives");
  return whole.has_value();
}

bool check_frames(std::string_view stream, std::size_t piece) {
  return check_reply<FrameReceiver>("application/x-streamed-protobuf", stream, piece);
}

void check_message(std::string_view message, std::size_t piece) {
  std::string frame;
  protozero::add_varint_to_buffer(&frame, message.size());
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(crc32c(message) >> shift);
  frame += message;
  if (!check_frames(frame + frame, piece)) return;
  promise(!check_frames(frame.substr(0, frame.size() - 1), piece), "a cut frame is refused");
  frame.back() ^= 1;
  promise(!check_frames(frame, piece), "a changed frame is refused");
}

void check_samples(std::string_view message, std::size_t piece) {
  constexpr std::string_view kType = "application/x-protobuf";
  std::string block;
  snappy::Compress(message.data(), message.size(), &block);
  if (!check_reply<SamplesReply>(kType, block, piece)) return;
  block.pop_back();
  promise(!check_reply<SamplesReply>(kType, block, piece), "a cut block is refused");
}

// The pairs that the quick reader takes out must be those that the JSON parser sees.
void check_matrix(std::string_view reply, std::size_t piece) {
  MatrixReply quick;
  Doc whole;
  try {
    for (std::size_t at = 0; at < reply.size(); at += piece) quick.receive(reply.substr(at, piece));
    quick.finish();
    whole = parse_json(std::string(reply), "the input");
  } catch (const std::runtime_error&) {
    return;
  }
  auto next = whole.at_path("data.result").begin();
  for (const Doc& series : quick.envelope().at_path("data.result")) {
    const Doc& pairs = (*next++)["values"];
    const std::span<const Sample> samples = quick.samples_of(series);
    if (!pairs.is_list() || series["values"].is_list()) continue;
    promise(samples.size() == pairs.children().size(), "every pair is a sample");
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const std::vector<Doc>& pair = pairs.children()[at].children();
      const auto value = pair.at(1).number();
      promise(!value || samples[at].value == *value, "a value is read exactly");
      promise(std::abs(samples[at].ms - pair[0].number().value() * 1000) < 1, "so is a time");
    }
  }
}

}  // namespace

void remote_read(std::string_view input) {
  if (input.size() < 2) return;
  const std::size_t piece = 1 + static_cast<unsigned char>(input[1]);
  const std::string_view rest = input.substr(2);
  if (input[0] == 'c') check_chunk(rest);
  if (input[0] == 'm') check_message(rest, piece);
  if (input[0] == 'f') check_frames(rest, piece);
  if (input[0] == 's') check_samples(rest, piece);
  if (input[0] == 'e') check_reply<FirstExport>("application/stream+json", rest, piece);
  if (input[0] == 'q') check_matrix(rest, piece);
}

}  // namespace snug::fuzz
