#include "base/csv.h"

#include <fmt/format.h>

namespace snug {
namespace {

constexpr auto kNone = std::string_view::npos;

std::size_t closing_quote(std::string_view row, std::size_t opening) {
  std::size_t at = row.find('"', opening + 1);
  while (at != kNone && row.substr(at).starts_with("\"\"")) at = row.find('"', at + 2);
  return at;
}

}  // namespace

std::string Place::text() const { return fmt::format("{}:{}", name_of_file(path), line); }

Error Place::error(const std::string& cause, const std::string& next_step) const {
  return {text() + ": " + cause, next_step};
}

bool split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  while (true) {
    std::size_t end = row.find(delimiter);
    std::string_view cell = trim_any_space(row.substr(0, end));
    if (cell.starts_with('"')) {
      const std::size_t opening = row.find('"');
      const std::size_t closing = closing_quote(row, opening);
      if (closing == kNone) return false;
      end = row.find(delimiter, closing);
      cell = trim_any_space(row.substr(0, end));
      // With text after the closing quote the cell stays whole, and fails where it is read.
      if (cell.size() == closing - opening + 1)
        cell = trim_any_space(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    if (end == kNone) return true;
    row.remove_prefix(end + 1);
  }
}

}  // namespace snug
