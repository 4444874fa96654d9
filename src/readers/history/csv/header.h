#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/csv.h"

namespace snug {

enum UsageColumn : std::uint8_t { kTime, kNamespace, kWorkload, kPod, kContainer, kCores, kBytes };

constexpr std::array<std::string_view, 7> kColumnNames{
    "timestamp", "namespace", "workload", "pod", "container", "cpu_cores", "memory_bytes"};

// How the rows under a header are laid out.
struct Header {
  char delimiter = ',';
  std::array<std::size_t, kColumnNames.size()> positions{};
  std::size_t width = 0;
  bool ends_in_delimiter = false;
};

// Looks for a header among rows that may be titles or notes.
class HeaderSearch {
 public:
  // Throws Error for a header that has a column twice.
  std::optional<Header> read(std::string_view row, const Place& place);
  // Why no row so far was a header.
  Error failure(std::string_view path) const;

 private:
  std::string delimiters_ = ",;\t|";
  // Of the row that came nearest.
  std::vector<std::string_view> missing_{kColumnNames.begin(), kColumnNames.end()};
  Place nearest_;
};

}  // namespace snug
