#include "history/prometheus/xor_chunk.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace snug {
namespace {

// More than the first sample or any later one can take, with a word to spare.
constexpr std::size_t kPadding = 48;

// Most significant bit first. The bytes are padded, so the end is checked once a sample.
class BitReader {
 public:
  BitReader(const unsigned char* padded, std::size_t size) : bytes_(padded), end_(size * 8) {}

  bool overran() const { return position_ > end_; }

  std::uint64_t peek() const {
    const unsigned char* at = bytes_ + position_ / 8;
    const unsigned offset = position_ % 8;
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    if constexpr (std::endian::native == std::endian::little) word = __builtin_bswap64(word);
    return word << offset | static_cast<unsigned>(at[8]) << offset >> 8;
  }

  void skip(unsigned count) { position_ += count; }

  // From 1 to 64 bits.
  std::uint64_t take(unsigned count) {
    const std::uint64_t bits = peek() >> (64 - count);
    skip(count);
    return bits;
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
  const unsigned char* bytes_;
  std::size_t end_;
  std::size_t position_ = 0;
};

// The change in the time delta. `next` holds the reader's next bits, before and after. Unsigned, so
// that a damaged chunk wraps around instead of overflowing.
inline std::uint64_t take_delta_change(BitReader& bits, std::uint64_t& next) {
  const auto take_field = [&](unsigned prefix, unsigned width) {
    const std::uint64_t field = next << prefix >> (64 - width);
    const std::uint64_t half = std::uint64_t{1} << (width - 1);
    bits.skip(prefix + width);
    next <<= prefix + width;
    return field - (static_cast<std::uint64_t>(field > half) << width);
  };
  if (next >> 63 == 0) {
    bits.skip(1);
    next <<= 1;
    return 0;
  }
  if (next >> 62 == 0b10) return take_field(2, 14);
  if (next >> 61 == 0b110) return take_field(3, 17);
  if (next >> 60 == 0b1110) return take_field(4, 20);
  bits.skip(4);
  const std::uint64_t change = bits.take(64);
  next = bits.peek();
  return change;
}

[[gnu::always_inline]] inline bool take_samples(BitReader bits, std::span<Sample> samples) {
  const std::uint64_t zigzag = bits.take_varint();
  std::uint64_t time = (zigzag >> 1) ^ (0 - (zigzag & 1));
  std::uint64_t value = bits.take(64);
  samples[0] = {static_cast<std::int64_t>(time), std::bit_cast<double>(value)};
  std::uint64_t delta = samples.size() > 1 ? bits.take_varint() : 0;
  unsigned width = 64;
  unsigned trailing = 0;
  const std::span<Sample> later = samples.subspan(1);
  for (Sample& sample : later) {
    if (bits.overran()) return false;
    std::uint64_t next = bits.peek();
    if (&sample != later.data()) delta += take_delta_change(bits, next);
    time += delta;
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
    sample = {static_cast<std::int64_t>(time), std::bit_cast<double>(value)};
  }
  return !bits.overran();
}

#if defined(__x86_64__)
// The same code, compiled with the quicker shifts of newer processors.
[[gnu::target("bmi2")]] bool take_samples_with_bmi2(BitReader bits, std::span<Sample> samples) {
  return take_samples(bits, samples);
}
#endif

}  // namespace

bool decode_xor_chunk(std::string_view chunk, std::vector<Sample>& samples) {
  thread_local std::vector<unsigned char> padded;
  padded.resize(chunk.size() + kPadding);
  std::copy(chunk.begin(), chunk.end(), reinterpret_cast<char*>(padded.data()));
  BitReader bits(padded.data(), chunk.size());
  samples.resize(bits.take(16));
  if (samples.empty()) return !bits.overran();
#if defined(__x86_64__)
  if (__builtin_cpu_supports("bmi2")) return take_samples_with_bmi2(bits, samples);
#endif
  return take_samples(bits, samples);
}

}  // namespace snug
