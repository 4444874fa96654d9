#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"
#include "report/workbook/sheet.h"

namespace snug {

// A column of a sheet that lists a document's entries.
struct ListedField {
  // As the document has it. Bytes are shown in MiB.
  enum class Unit : std::uint8_t {
    kText,
    kProse,
    kCount,
    kDecimal,
    kPercent,
    kMillicores,
    kBytes,
    kMoney,
    kChange
  };
  // How the column adds up. Other columns are named by their header.
  struct Sum {
    std::string path;     // Of the document's own total. There is none where that is null.
    std::string times;    // The column that counts each row's copies.
    std::string or_else;  // The column that stands in for a blank.
  };

  std::string header;  // Without the unit.
  Unit unit = Unit::kText;
  std::string path;  // In an entry.
  std::optional<Sum> sum;
  Doc (*derive)(const Doc& entry) = nullptr;  // In place of the path.
};

struct ListingPlan {
  std::string name;
  std::vector<ListedField> fields;  // An empty one is left out, unless it is among the first.
  std::size_t always_shown = 1;
  std::string last_printed;  // A header. Empty for all.
  std::string currency;
  Tone (*tone_of)(const Doc& entry) = nullptr;  // For the first cell.
};

// A sheet with a row for each entry. Its totals are under an empty row, where no sort or filter
// reaches them.
class SheetListing {
 public:
  SheetListing(ListingPlan plan, const Doc& entries, const Doc& document);

  // These two are formulas for another sheet. The first is blank if the column has no total.
  SheetCell total_of(std::string_view header) const;
  SheetCell count_of(std::string_view header, const std::string& text) const;

  Sheet sheet;

 private:
  std::optional<std::size_t> column_of(std::string_view header) const;
  std::string range_of(std::size_t column) const;
  SheetCell sum_cell(std::size_t column, const Doc& document) const;
  void add_totals(const Doc& document);

  std::vector<ListedField> fields_;
};

}  // namespace snug
