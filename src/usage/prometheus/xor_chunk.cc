#include "usage/prometheus/xor_chunk.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace snug {
namespace {

// Most significant bit first. Past the end it reads zeros, and `overran` tells afterwards, which
// keeps error checks out of the hot loop.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  bool overran() const { return position_ > bytes_.size() * 8; }

  // At least the next 57 bits, at the top.
  std::uint64_t peek() const {
    const std::size_t at = position_ / 8;
    std::uint64_t word = 0;
    if (at + sizeof word <= bytes_.size()) [[likely]] {
      std::memcpy(&word, bytes_.data() + at, sizeof word);
    } else if (at < bytes_.size()) {
      for (std::size_t i = at; i < bytes_.size(); ++i) {
        reinterpret_cast<char*>(&word)[i - at] = bytes_[i];
      }
    }
    if constexpr (std::endian::native == std::endian::little) word = __builtin_bswap64(word);
    return word << (position_ % 8);
  }

  void skip(unsigned count) { position_ += count; }

  // From 1 to 64 bits.
  std::uint64_t take(unsigned count) {
    std::uint64_t high = 0;
    if (count > 57) [[unlikely]] {
      count -= 32;
      high = peek() >> 32 << count;
      skip(32);
    }
    const std::uint64_t low = peek() >> (64 - count);
    skip(count);
    return high | low;
  }

  std::uint64_t take_varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = take(8);
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

// Unsigned, so that a damaged chunk wraps around instead of overflowing.
std::uint64_t take_delta_change(BitReader& bits) {
  const std::uint64_t next = bits.peek();
  if (next >> 63 == 0) {
    bits.skip(1);
    return 0;
  }
  const auto ones = static_cast<unsigned>(std::countl_one(next));
  if (ones >= 4) [[unlikely]] {
    bits.skip(4);
    return bits.take(64);
  }
  const unsigned width = 11 + 3 * ones;
  const std::uint64_t field = next << (ones + 1) >> (64 - width);
  bits.skip(ones + 1 + width);
  const std::uint64_t half = std::uint64_t{1} << (width - 1);
  return field - (field > half ? 2 * half : 0);
}

}  // namespace

bool decode_xor_chunk(std::string_view chunk, std::vector<Sample>& samples) {
  BitReader bits(chunk);
  samples.resize(bits.take(16));
  if (samples.empty()) return !bits.overran();

  const std::uint64_t zigzag = bits.take_varint();
  std::uint64_t time = (zigzag >> 1) ^ (0 - (zigzag & 1));
  std::uint64_t value = bits.take(64);
  std::uint64_t delta = 0;
  unsigned width = 64;
  unsigned trailing = 0;
  samples[0] = {static_cast<std::int64_t>(time), std::bit_cast<double>(value)};
  for (std::size_t i = 1; i < samples.size(); ++i) {
    delta += i == 1 ? bits.take_varint() : take_delta_change(bits);
    time += delta;
    const std::uint64_t next = bits.peek();
    if (next >> 63 == 0) {
      bits.skip(1);
    } else {
      bits.skip(2);
      if (next >> 62 == 3) {
        const unsigned leading = next >> 57 & 31;
        width = ((next >> 51) + 63) % 64 + 1;  // 0 means 64.
        if (leading + width > 64) return false;
        trailing = 64 - leading - width;
        bits.skip(11);
      }
      value ^= bits.take(width) << trailing;
    }
    samples[i] = {static_cast<std::int64_t>(time), std::bit_cast<double>(value)};
  }
  return !bits.overran();
}

}  // namespace snug
