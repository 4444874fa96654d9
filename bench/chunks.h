#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/history.h"

// Prometheus's encodings, as its tsdb/docs/format describes them.
namespace snug::testbed {

// A chunk holds one series' samples of at most this long.
constexpr Seconds kChunkSpan = 2 * kHour;
constexpr char kXorEncoding = 1;

struct Chunk {
  std::int64_t first_ms = 0;
  std::int64_t last_ms = 0;
  std::string bytes;
};

// Of one sample or more, less than eight minutes apart.
Chunk encode_chunk(std::span<const Sample> samples);

void put_varint(std::string& out, std::uint64_t value);
void put_signed_varint(std::string& out, std::int64_t value);
void put_big_endian(std::string& out, std::uint64_t value, int bytes);

}  // namespace snug::testbed
