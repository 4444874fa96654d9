#pragma once

#include <cstddef>
#include <cstdint>

// The limits that several readers share. docs/limits.md lists all of them.
namespace snug {

constexpr std::size_t kMaxDocValues = 10'000'000;
constexpr std::size_t kMaxMapKeys = 100'000;

// Whether compressed data has grown as no real data does.
constexpr bool expands_too_far(std::uint64_t packed, std::uint64_t unpacked) {
  return unpacked > (64 << 20) && unpacked / 300 > packed;
}

}  // namespace snug
