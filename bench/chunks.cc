#include "chunks.h"

#include <algorithm>
#include <bit>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <utility>

namespace snug::testbed {
namespace {

// Most significant bit first.
class BitWriter {
 public:
  explicit BitWriter(std::string& out) : out_(out) {}

  void put(std::uint64_t bits, int count) {
    while (count > 0) {
      const int part = std::min(count, 32);
      count -= part;
      held_ = held_ << part | (bits >> count & ((std::uint64_t{1} << part) - 1));
      for (used_ += part; used_ >= 8; used_ -= 8) out_ += static_cast<char>(held_ >> (used_ - 8));
    }
  }
  void finish() { put(0, (8 - used_) % 8); }

 private:
  std::string& out_;
  std::uint64_t held_ = 0;
  int used_ = 0;
};

void put_delta_change(BitWriter& bits, std::int64_t change) {
  if (change == 0) return bits.put(0, 1);
  const bool is_small = std::abs(change) < 1 << 13;
  bits.put(is_small ? 0b10 : 0b1110, is_small ? 2 : 4);
  bits.put(change, is_small ? 14 : 20);
}

// The zeros around the last change of value that was written with its own.
struct Zeros {
  int leading = 64;
  int trailing = 0;
};

void put_value_change(BitWriter& bits, std::uint64_t change, Zeros& zeros) {
  if (change == 0) return bits.put(0, 1);
  const Zeros own{std::min(std::countl_zero(change), 31), std::countr_zero(change)};
  if (own.leading >= zeros.leading && own.trailing >= zeros.trailing) {
    bits.put(0b10, 2);
  } else {
    zeros = own;
    bits.put(0b11, 2);
    bits.put(own.leading, 5);
    bits.put(64 - own.leading - own.trailing, 6);
  }
  bits.put(change >> zeros.trailing, 64 - zeros.leading - zeros.trailing);
}

}  // namespace

Chunk encode_chunk(std::span<const Sample> samples) {
  Chunk chunk{samples.front().time_ms, samples.back().time_ms};
  const auto value_at = [&](std::size_t i) {
    return std::bit_cast<std::uint64_t>(samples[i].value);
  };
  const auto delta_at = [&](std::size_t i) { return samples[i].time_ms - samples[i - 1].time_ms; };
  put_big_endian(chunk.bytes, samples.size(), 2);
  put_signed_varint(chunk.bytes, chunk.first_ms);
  put_big_endian(chunk.bytes, value_at(0), 8);
  if (samples.size() > 1) put_varint(chunk.bytes, delta_at(1));
  BitWriter bits(chunk.bytes);
  Zeros zeros;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (i > 1) put_delta_change(bits, delta_at(i) - delta_at(i - 1));
    put_value_change(bits, value_at(i) ^ value_at(i - 1), zeros);
  }
  bits.finish();
  return chunk;
}

void put_varint(std::string& out, std::uint64_t value) {
  protozero::add_varint_to_buffer(&out, value);
}

void put_signed_varint(std::string& out, std::int64_t value) {
  put_varint(out, protozero::encode_zigzag64(value));
}

void put_big_endian(std::string& out, std::uint64_t value, int bytes) {
  while (bytes-- > 0) out += static_cast<char>(value >> 8 * bytes);
}

}  // namespace snug::testbed
