#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/warnings.h"

namespace snug {

struct UsageRow {
  std::int64_t ms = 0;  // Unix milliseconds.
  std::string_view ns;
  std::string_view workload;
  std::string_view pod;
  std::string_view container;
  double cores = 0;  // This and `bytes` are negative for an empty cell.
  double bytes = 0;
};

// Hands over each row of a usage file. Throws Error, also after the last row: some faults show only
// in the light of the whole file.
void stream_rows(const std::string& path, Warnings& warnings,
                 const std::function<void(const UsageRow&)>& on_row);

}  // namespace snug
