#include "report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/rates.h"

namespace snug {

Cell text_cell(std::string text, Tone tone) { return {.text = std::move(text), .tone = tone}; }

Cell quantity_cell(Resource which, Amount amount) {
  Cell cell = amount_cell(which, amount);
  cell.text = amount ? quantity_of(which, *amount) : "none";
  return cell;
}

Cell amount_cell(Resource which, std::optional<double> amount) {
  return {.type = which == Resource::kCpu ? Cell::Type::kCpu : Cell::Type::kMemory,
          .text = amount ? format_amount(which, *amount) : "",
          .number = amount};
}

Cell count_cell(std::optional<double> count) {
  return {.type = Cell::Type::kCount,
          .text = count ? fmt::format("{}", std::round(*count * 10) / 10) : "",
          .number = count};
}

Cell percent_cell(std::optional<double> percent) {
  return {.type = Cell::Type::kPercent,
          .text = percent ? fmt::format("{}%", std::llround(*percent)) : "",
          .number = percent};
}

Cell money_cell(std::optional<double> amount, std::string_view currency) {
  if (!amount) return {.type = Cell::Type::kMoney, .text = "unknown", .tone = Tone::kDim};
  const double size = std::round(std::abs(*amount) * 100) / 100;
  std::string text = size < 100 ? fmt::format("{:.2f}", size)
                                : fmt::to_string(fmt::group_digits(std::llround(size)));
  text = currency == kDollars ? "$" + text : fmt::format("{} {}", text, currency);
  return {.type = Cell::Type::kMoney, .text = (*amount < 0 ? "-" : "") + text, .number = amount};
}

Cell toned(Cell cell, Tone tone) {
  cell.tone = tone;
  return cell;
}

Cell changed_from(const Cell& before, Cell after) {
  if (before.text != after.text) after.before = before.text;
  return after;
}

Cell with_sign(Cell cell) {
  if (cell.number > 0) cell.text.insert(0, "+");
  return cell;
}

std::vector<std::size_t> Table::shown_columns(bool wide) const {
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const auto is_filled = [&](const Row& row) { return !row[index].text.empty(); };
    if ((wide || !columns[index].wide_only) && std::ranges::any_of(rows, is_filled)) {
      shown.push_back(index);
    }
  }
  return shown;
}

Doc rounded(std::optional<double> value, int decimals) {
  const double scale = std::pow(10, decimals);
  return value ? Doc(std::round(*value * scale) / scale) : Doc();
}

Table table_of(const Doc& model, const Doc& entries) {
  Table table;
  for (const Doc& field : model) table.columns.push_back({field.key()});
  for (const Doc& entry : entries) {
    Row& row = table.rows.emplace_back();
    for (const Doc& field : entry) {
      const bool is_number = field.type() == Doc::Type::kNumber;
      row.push_back(is_number ? count_cell(field.number()) : text_cell(field.text()));
    }
  }
  return table;
}

}  // namespace snug
