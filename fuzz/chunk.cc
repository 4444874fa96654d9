// The input is an XOR chunk. The quick decoder must agree with a plain one.

#include "chunk.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "history/fold.h"
#include "history/prometheus/slots.h"
#include "history/prometheus/xor_chunk.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

// The chunk format, bit by bit and with no regard for speed.
std::optional<RawSamples> decode_plainly(std::string_view chunk) {
  std::size_t at = 0;
  const auto take = [&](std::uint64_t count) {
    std::uint64_t bits = 0;
    for (; count > 0; --count, ++at) {
      bits = bits << 1 | (at / 8 < chunk.size() ? chunk[at / 8] >> (7 - at % 8) & 1 : 0);
    }
    return bits;
  };
  const auto take_varint = [&] {
    std::uint64_t number = 0;
    for (unsigned shift = 0, more = 1; more == 1 && shift < 64; shift += 7) {
      more = take(1);
      number |= take(7) << shift;
    }
    return number;
  };
  RawSamples samples;
  std::uint64_t time = 0, delta = 0, value = 0, leading = 0, width = 64;
  for (const std::size_t count = take(16); samples.size() < count && at <= chunk.size() * 8;) {
    if (samples.empty()) {
      const std::uint64_t zigzag = take_varint();
      time = zigzag % 2 == 0 ? zigzag / 2 : ~(zigzag / 2);
      samples.emplace_back(time, value = take(64));
      continue;
    }
    if (samples.size() == 1) {
      delta = take_varint();
    } else if (take(1) == 1) {
      const unsigned bits = take(1) == 0 ? 14 : take(1) == 0 ? 17 : take(1) == 0 ? 20 : 64;
      const std::uint64_t change = take(bits);
      delta += change - (bits < 64 && change > 1U << (bits - 1) ? 1U << bits : 0);
    }
    if (take(1) == 1) {
      if (take(1) == 1) {
        leading = take(5);
        width = take(6);
        if (width == 0) width = 64;
        if (leading + width > 64) return std::nullopt;
      }
      value ^= take(width) << (64 - leading - width);
    }
    samples.emplace_back(time += delta, value);
  }
  return at <= chunk.size() * 8 ? std::optional(samples) : std::nullopt;
}

// Whatever their order and values, samples in the window must fold, and keep their peak.
void check_folding(std::vector<Sample> samples) {
  constexpr Window kWindow{1'700'000'000 - kHour, 1'700'000'000 + kDay};
  std::erase_if(samples, [&](const Sample& sample) {
    return sample.ms < kWindow.start * 1000 || sample.ms > kWindow.end * 1000;
  });
  PodUsage pod;
  CounterSlots cpu(pod.minutes.cpu, kCore, &pod.restarts);
  MemorySlots memory(pod, kWindow);
  const std::size_t half = samples.size() / 2;
  for (const auto part : {std::span(samples).first(half), std::span(samples).subspan(half)}) {
    cpu.add(part);
    memory.add(part);
  }
  cpu.finish();
  memory.finish();
  for (const Sample& sample : samples) {
    if (std::isnan(sample.value) || sample.value < 1 || sample.value > kMaxAmount) continue;
    promise(pod.memory_peak() >= std::floor(sample.value), "no sample is above the peak");
    promise(pod.minutes.memory.at(sample.ms / 1000 / kMinute) >= sample.value,
            "a minute keeps its peak");
  }
  Fold fold(kWindow);
  fold.add({}, pod);
  for (const Summary summary = fold.finish(); const Day& day : summary.days) {
    promise(day.usage.cpu.levels.is_consistent() && day.usage.memory.levels.is_consistent(),
            "a day adds up");
  }
}

}  // namespace

void append_raw(RawSamples& raw, std::span<const Sample> samples) {
  for (const Sample& one : samples)
    raw.emplace_back(one.ms, std::bit_cast<std::uint64_t>(one.value));
}

void check_chunk(std::string_view chunk) {
  std::vector<Sample> samples;
  const auto expected = decode_plainly(chunk);
  promise(decode_xor_chunk(chunk, samples) == expected.has_value(), "both decoders see damage");
  if (!expected) return;
  RawSamples raw;
  append_raw(raw, samples);
  promise(raw == *expected, "both decoders give the same samples");
  check_folding(std::move(samples));
}

}  // namespace snug::fuzz
