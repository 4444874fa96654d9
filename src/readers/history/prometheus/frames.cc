#include "history/prometheus/remote_read.h"

#include <isa-l/crc.h>

#include <protozero/pbf_reader.hpp>

#include "base/text.h"
#include "history/prometheus/read_path.h"
#include "history/prometheus/xor_chunk.h"

namespace snug {
namespace {

using protozero::pbf_reader;
constexpr auto kLengthDelimited = protozero::pbf_wire_type::length_delimited;
constexpr auto kVarint = protozero::pbf_wire_type::varint;

// Servers send about 1 MiB a frame.
constexpr std::uint64_t kMaxFrameBytes = 64 << 20;
constexpr std::size_t kChecksumBytes = 4;
constexpr int kXorChunk = 1;

pbf_reader reader_of(std::string_view message) { return {message.data(), message.size()}; }

std::string_view bytes_of(pbf_reader& field) {
  const auto view = field.get_view();
  return {view.data(), view.size()};
}

// The last value of a field, as protobuf has it; empty or 0 when absent.
std::string_view bytes_field(std::string_view message, protozero::pbf_tag_type tag) {
  std::string_view value;
  for (pbf_reader field = reader_of(message); field.next(tag, kLengthDelimited);)
    value = bytes_of(field);
  return value;
}

std::uint64_t number_field(std::string_view message, protozero::pbf_tag_type tag) {
  std::uint64_t value = 0;
  for (pbf_reader field = reader_of(message); field.next(tag, kVarint);) value = field.get_uint64();
  return value;
}

}  // namespace

Labels labels_of_series(std::string_view message) {
  Labels labels;
  for (pbf_reader field = reader_of(message); field.next(1, kLengthDelimited);) {
    const std::string_view label = bytes_of(field);
    labels.entries.emplace_back(bytes_field(label, 1), bytes_field(label, 2));
  }
  return labels;
}

std::uint32_t crc32c(std::string_view bytes) {
  // It only reads them.
  auto* first = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(first, static_cast<int>(bytes.size()), ~0U);
}

void FrameReceiver::begin(std::string_view content_type) {
  pending_.clear();
  if (!content_type.starts_with("application/x-streamed-protobuf")) {
    throw PathUnavailable("it answered with '" + excerpt(content_type) + "'");
  }
}

void FrameReceiver::receive(std::string_view bytes) {
  if (pending_.empty()) {
    pending_ = bytes.substr(read_frames(bytes));
  } else {
    pending_ += bytes;
    pending_.erase(0, read_frames(pending_));
  }
}

// A late error comes as plain text after the frames, so leftover bytes mean a failed read.
void FrameReceiver::finish() {
  if (!pending_.empty()) throw DamagedReply("the stream ends in the middle of a frame");
}

std::size_t FrameReceiver::read_frames(std::string_view bytes) {
  for (std::size_t used = 0;;) {
    std::size_t at = used;
    std::uint64_t length = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (at == bytes.size()) return used;
      const auto byte = static_cast<std::uint8_t>(bytes[at++]);
      length |= std::uint64_t{byte & 0x7FU} << shift;
      if (length > kMaxFrameBytes || shift > 28) throw DamagedReply("a frame is over 64 MiB");
      if (byte < 0x80) break;
    }
    if (bytes.size() - at < kChecksumBytes + length) return used;
    std::uint32_t checksum = 0;
    for (const char byte : bytes.substr(at, kChecksumBytes)) {
      checksum = checksum << 8 | static_cast<std::uint8_t>(byte);
    }
    const std::string_view message = bytes.substr(at + kChecksumBytes, length);
    if (crc32c(message) != checksum) throw DamagedReply("a frame has a wrong checksum");
    try {
      read_response(message);
    } catch (const protozero::exception&) {
      throw DamagedReply("a frame is not valid protobuf");
    }
    used = at + kChecksumBytes + length;
  }
}

void FrameReceiver::read_response(std::string_view message) {
  const std::uint64_t selector = number_field(message, 2);
  if (selector >= selector_count_) throw DamagedReply("a frame answers a query that was not asked");
  for (pbf_reader series = reader_of(message); series.next(1, kLengthDelimited);) {
    read_series(bytes_of(series), selector);
  }
}

void FrameReceiver::read_series(std::string_view message, std::size_t selector) {
  if (!sink_.begin_series(selector, labels_of_series(message))) return;
  for (pbf_reader field = reader_of(message); field.next(2, kLengthDelimited);) {
    const std::string_view chunk = bytes_of(field);
    if (const auto type = number_field(chunk, 3); type != kXorChunk) {
      throw PathUnavailable("it sends chunks of type " + std::to_string(type));
    }
    if (!decode_xor_chunk(bytes_field(chunk, 4), samples_))
      throw DamagedReply("a chunk is damaged");
    sink_.add(samples_);
  }
}

}  // namespace snug
