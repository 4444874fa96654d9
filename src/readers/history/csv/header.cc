#include "history/csv/header.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug {

std::optional<Header> HeaderSearch::read(std::string_view row, const Place& place) {
  if (row.size() == 5 && lower(row).starts_with("sep="))
    delimiters_ = row[4] + std::string(",;\t|");
  std::vector<std::string_view> cells;
  for (const char delimiter : delimiters_) {
    if (!split_cells(row, delimiter, cells)) continue;
    std::vector<std::string> names;
    for (const std::string_view cell : cells) names.push_back(letters_of(cell));

    Header header{
        .delimiter = delimiter, .width = cells.size(), .ends_in_delimiter = cells.back().empty()};
    std::vector<std::string_view> missing;
    std::string_view doubled;
    for (std::size_t column = 0; column < kColumnNames.size(); ++column) {
      const std::string name = letters_of(kColumnNames[column]);
      header.positions[column] = std::ranges::find(names, name) - names.begin();
      const auto count = std::ranges::count(names, name);
      if (count == 0) missing.push_back(kColumnNames[column]);
      if (count > 1) doubled = kColumnNames[column];
    }
    if (missing.empty() && !doubled.empty()) {
      throw place.error(fmt::format("the header has the column {} twice", doubled),
                        "Remove or rename one of them");
    }
    if (missing.empty()) return header;
    if (missing.size() < missing_.size()) {
      missing_ = missing;
      nearest_ = place;
    }
  }
  return std::nullopt;
}

Error HeaderSearch::failure(std::string_view path) const {
  const std::string next_step = "A usage file starts with " + join(kColumnNames, ",");
  if (nearest_.line == 0) return {name_of_file(path) + " has no header", next_step};
  return nearest_.error("the header lacks " + join(missing_, ", "), next_step);
}

}  // namespace snug
