#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "report/format.h"

namespace snug {
namespace {

std::string text_field(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run it as a formula.
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  // In many locales a spreadsheet splits at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

std::string field(const Cell& cell) {
  if (cell.type == Cell::Type::kText) return text_field(cell.words(true));
  return cell.number ? fmt::format("{}", std::round(*cell.number * 1000) / 1000) : "";
}

}  // namespace

std::string render_csv(const Report& report, const Terminal& /*terminal*/) {
  const auto header = [](const Column& column) { return text_field(column.header); };
  std::string csv = join(mapped(report.flat.columns, header), ",") + "\n";
  for (const Row& row : report.flat.rows) csv += join(mapped(row, field), ",") + "\n";
  return csv;
}

}  // namespace snug
