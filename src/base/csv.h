#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace snug {

constexpr std::size_t kMaxRowBytes = 1 << 20;

// Where something stands in a file.
struct Place {
  std::string_view path;
  std::int64_t line = 0;

  std::string text() const;
  Error error(const std::string& cause, const std::string& next_step) const;
};

struct Line {
  std::string_view text;  // UTF-8, without its line break.
  Place place;
  bool has_break = true;  // Only a file's last line can lack one.
};

// Splits a row into cells, without their quotes and the space around them. A doubled quote stays
// doubled, since no cell that snug reads has one. False if the row ends inside quotes.
bool split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells);

}  // namespace snug
