#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/table.h"

// A workbook as values, before any library sees it.
namespace snug {

struct SheetCell {
  // What it holds, which picks its number format.
  enum class Form : std::uint8_t { kText, kWhole, kDecimal, kMoney, kChange, kShare };
  // kLine is a paragraph, outside any table.
  enum class Place : std::uint8_t { kBody, kHeader, kTotal, kTitle, kHeading, kLine };

  Form form = Form::kText;
  std::string text;              // Any text, which is never taken for a formula.
  std::optional<double> number;  // With neither, the cell is blank.
  std::string formula;           // `number` is then its value, for readers that do not calculate.
  Place place = Place::kBody;
  Tone tone = Tone::kPlain;
  bool spans = false;  // It takes the rest of its row.
};

using SheetRow = std::vector<SheetCell>;

struct Sheet {
  std::string name;  // Of snug's own choosing, so that Excel takes it.
  std::vector<double> widths;
  std::vector<SheetRow> rows;
  // The first row and this many after it are a list, with a frozen header and a filter.
  std::optional<std::size_t> listed_rows;
  std::size_t printed_columns = 0;  // 0 for all.
};

// "A" for 0.
std::string column_letters(std::size_t column);

// Makes every text one that Excel takes and shows as it is. A byte that cannot be shown is spelled
// "\x1b", and what a cell has no room for goes on in a last sheet.
void fit_texts(std::vector<Sheet>& sheets);

// The bytes of an .xlsx file. Throws Error.
std::string workbook_file(const std::string& title, std::vector<Sheet> sheets);

}  // namespace snug
