#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "report/table.h"

namespace snug::html {

// A table whose first page is in the markup, and whose every row is in data for the script, which
// sorts, searches, filters and pages it.
class LiveTable {
 public:
  struct Options {
    std::string noun = "row";
    std::size_t page_size = 25;
    std::vector<std::string> filters;  // Their labels.
  };

  LiveTable(std::vector<Column> columns, Options options);

  // One for each column. `key` is what it sorts by: a number, text that can be searched, or null.
  void add_cell(std::string_view markup, Doc key);
  // `tags` has a list of the row's values for each filter.
  void end_row(Doc tags = Doc::list());

  std::string markup(std::string_view footer = "") &&;

 private:
  std::vector<Column> columns_;
  Options options_;
  std::string first_page_;
  Doc rows_ = Doc::list();
  std::string cells_;
  Doc keys_ = Doc::list();
};

Doc sort_key(const Cell& cell);

// As a LiveTable, unless it has too few rows to sort.
std::string table_of(const Table& table);
// With every row in the markup.
std::string fixed_table_of(const Table& table);

}  // namespace snug::html
