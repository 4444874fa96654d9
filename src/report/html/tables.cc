#include "report/html/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "report/html/markup.h"

namespace snug::html {
namespace {

constexpr std::size_t kFewestSorted = 3;
constexpr std::size_t kPlainBytes = 24 * 1024;
// More than this many do not fit a phone side by side.
constexpr std::size_t kMostColumnsOnPhone = 3;

std::string_view kind_of(const Column& column) {
  constexpr std::string_view kClasses[] = {"name", "text", "number", "note"};
  return kClasses[static_cast<int>(column.kind)];
}

std::string cell_of(const Column& column, bool is_first, std::string_view markup) {
  if (is_first) return fmt::format("<th scope='row' class='{}'>{}</th>", kind_of(column), markup);
  // The label stands in for the header where rows are stacked.
  return fmt::format("<td class='{}' data-label='{}'>{}</td>", kind_of(column),
                     escaped(column.header), markup);
}

std::string frame_of(const std::vector<Column>& columns, std::string_view body,
                     std::string_view footer) {
  std::string headers;
  for (const Column& column : columns) {
    headers +=
        fmt::format("<th scope='col' class='{}'>{}</th>", kind_of(column), escaped(column.header));
  }
  const bool has_prose = std::ranges::count(columns, Column::kNote, &Column::kind) > 0;
  const bool stacks = columns.size() + (has_prose ? 1 : 0) > kMostColumnsOnPhone;
  return element("div", stacks || has_prose ? "frame full" : "frame",
                 element("table", stacks ? "stacks" : "",
                         fmt::format("<thead><tr>{}</tr></thead><tbody>{}</tbody>{}", headers, body,
                                     footer.empty() ? "" : element("tfoot", "", footer))));
}

std::vector<Column> columns_of(const Table& table, const std::vector<std::size_t>& shown) {
  return mapped(shown, [&](std::size_t index) { return table.columns[index]; });
}

std::string row_of(const Table& table, const std::vector<std::size_t>& shown, const Row& row) {
  std::string cells;
  for (const std::size_t index : shown) {
    cells += cell_of(table.columns[index], index == shown.front(), value_of(row[index]));
  }
  return element("tr", "", cells);
}

}  // namespace

LiveTable::LiveTable(std::vector<Column> columns, Options options)
    : columns_(std::move(columns)), options_(std::move(options)) {}

void LiveTable::add_cell(std::string_view markup, Doc key) {
  const std::size_t index = keys_.children().size();
  cells_ += cell_of(columns_[index], index == 0, markup);
  keys_.push(std::move(key));
}

void LiveTable::end_row(Doc tags) {
  std::string markup = element("tr", "", std::exchange(cells_, ""));
  if (rows_.children().size() < options_.page_size) first_page_ += markup + "\n";
  Doc row = Doc::list();
  row.push(std::move(markup));
  row.push(std::exchange(keys_, Doc::list()));
  row.push(std::move(tags));
  rows_.push(std::move(row));
}

std::string LiveTable::markup(std::string_view footer) && {
  std::string inner = frame_of(columns_, first_page_, footer);
  if (const std::size_t count = rows_.children().size(); count > options_.page_size) {
    inner +=
        text_element("p", "cut dim",
                     fmt::format("The first {} of {}. A browser that runs scripts shows the rest.",
                                 options_.page_size, counted(count, options_.noun)));
  }
  inner += data_element("rows",
                        Doc::map({{"noun", options_.noun},
                                  {"pageSize", options_.page_size},
                                  {"filters", Doc::list_of(options_.filters)},
                                  {"rows", std::move(rows_)}}),
                        kPlainBytes);
  return element("div", "table", inner);
}

Doc sort_key(const Cell& cell) {
  if (cell.number) return *cell.number;
  return cell.type == Cell::Type::kText ? text_or_null(printable(cell.words(true))) : Doc();
}

std::string table_of(const Table& table) {
  const std::vector<std::size_t> shown = table.shown_columns(false);
  if (table.rows.size() < kFewestSorted || shown.empty()) return fixed_table_of(table);
  const bool has_total =
      table.rows.back().front().text == "Total" && table.rows.back().front().tone == Tone::kStrong;
  LiveTable live(columns_of(table, shown), {});
  for (const Row& row : table.rows) {
    if (has_total && &row == &table.rows.back()) break;
    for (const std::size_t index : shown) live.add_cell(value_of(row[index]), sort_key(row[index]));
    live.end_row();
  }
  return std::move(live).markup(has_total ? row_of(table, shown, table.rows.back()) : "");
}

std::string fixed_table_of(const Table& table) {
  const std::vector<std::size_t> shown = table.shown_columns(false);
  if (shown.empty()) return "";
  std::string body;
  for (const Row& row : table.rows) body += row_of(table, shown, row);
  return frame_of(columns_of(table, shown), body, "");
}

}  // namespace snug::html
