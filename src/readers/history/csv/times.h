#pragma once

#include <limits>
#include <optional>
#include <string>

#include "base/csv.h"

namespace snug {

// Reads the timestamp cells of one file. "1.7e+09" or a bare date may be exact, or may be all that
// a spreadsheet left of a time. It is believed only when it lies among the file's exact times.
class TimeReader {
 public:
  // Unix milliseconds. Throws Error.
  std::int64_t read(std::string_view cell, const Place& place);
  // Throws Error if a time is still in doubt at the end of the file.
  void finish() const;

 private:
  struct Rough {
    std::int64_t ms = 0;
    Place place;
    std::string cell;
  };

  std::int64_t first_exact_ms_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_exact_ms_ = std::numeric_limits<std::int64_t>::min();
  std::optional<Rough> first_rough_;
  std::optional<Rough> last_rough_;
};

}  // namespace snug
