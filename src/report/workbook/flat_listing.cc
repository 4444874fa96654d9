#include "report/workbook/flat_listing.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"

namespace snug {
namespace {

using enum ListedField::Unit;

// From a flat table's header, such as "before_cpu_request_millicores".
ListedField field_named(const std::string& key, bool holds_numbers) {
  ListedField field{key, holds_numbers ? kDecimal : kProse, key};
  for (const auto& [ending, unit] : {std::pair(std::string("_millicores"), kMillicores),
                                     std::pair(std::string("_bytes"), kBytes)}) {
    if (!key.ends_with(ending)) continue;
    field.header.resize(key.size() - ending.size());
    field.unit = unit;
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(field.header, '_')) {
    words.emplace_back(word == "cpu" ? "CPU" : word == "percent" ? "(%)" : word);
  }
  field.header = join(words, " ");
  field.header.front() = static_cast<char>(std::toupper(field.header.front()));
  return field;
}

}  // namespace

SheetListing flat_listing(const Table& table) {
  ListingPlan plan{.name = "Results"};
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const auto holds = [&](auto test) {
      return std::ranges::any_of(table.rows,
                                 [&](const Row& row) { return test(row[index].number); });
    };
    ListedField field =
        field_named(table.columns[index].header, holds([](auto n) { return n.has_value(); }));
    const bool has_fraction = holds([](auto n) { return n && *n != std::round(*n); });
    if (field.unit == kDecimal && !has_fraction) field.unit = kCount;
    plan.fields.push_back(std::move(field));
  }
  Doc entries = Doc::list();
  for (const Row& row : table.rows) {
    Doc entry = Doc::map();
    for (std::size_t index = 0; index < row.size(); ++index) {
      const Cell& cell = row[index];
      entry.set(table.columns[index].header,
                cell.type == Cell::Type::kText ? Doc(cell.words(true)) : Doc(cell.number));
    }
    entries.push(std::move(entry));
  }
  if (table.rows.empty()) plan.always_shown = plan.fields.size();
  return {std::move(plan), entries, {}};
}

}  // namespace snug
