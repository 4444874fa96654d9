#pragma once

#include <cstdint>
#include <string>

#include "base/doc.h"

// The limits that several readers share. docs/reference/limits.md lists all of them.
namespace snug {

// Whether compressed data has grown as no real data does.
constexpr bool expands_too_far(std::uint64_t packed, std::uint64_t unpacked) {
  return unpacked > (64 << 20) && unpacked / 300 > packed;
}

// Throws an Error that names `source` and the line once a document is too large to hold.
class DocLimits {
 public:
  explicit DocLimits(const std::string& source) : source_(source) {}

  void start_document() { values_ = 0; }
  void count_value(int line) {
    if (++values_ > kMostValues) refuse_values(line);
  }
  void check_keys(const Doc& map, int line) const;

 private:
  static constexpr std::size_t kMostValues = 10'000'000;

  [[noreturn]] void refuse_values(int line) const;

  const std::string& source_;
  std::size_t values_ = 0;
};

}  // namespace snug
