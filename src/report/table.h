#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "history/summary.h"
#include "kube/resources.h"

namespace snug {

// What a piece of text means. Each format chooses how that looks.
enum class Tone : std::uint8_t { kPlain, kDim, kStrong, kGood, kCaution, kDanger };

// Any text may go in a cell as it is: each format escapes it.
struct Cell {
  enum class Type : std::uint8_t { kText, kCpu, kMemory, kCount, kPercent, kMoney };

  Type type = Type::kText;
  std::string text;              // For people.
  std::optional<double> number;  // For spreadsheets: millicores, bytes, a count, percent or money.
  Tone tone = Tone::kPlain;
  std::string before;  // What the value changes from, shown as "before → text".
  std::string detail;  // Stands in for `text` where a format has room.

  const std::string& words(bool detailed) const {
    return detailed && !detail.empty() ? detail : text;
  }
};

Cell text_cell(std::string text, Tone tone = Tone::kPlain);
// A request or limit, exactly as it would be written; "none" when it is unset.
Cell quantity_cell(Resource which, Amount amount);
// These three are rounded for people, and empty when there is no value.
Cell amount_cell(Resource which, std::optional<double> amount);
Cell count_cell(std::optional<double> count);
Cell percent_cell(std::optional<double> percent);
// "$12.30" or "1,204 EUR"; "unknown" when there is no value, since that is not zero.
Cell money_cell(std::optional<double> amount, std::string_view currency);

Cell toned(Cell cell, Tone tone);
// "before → after", or `after` alone if both read the same.
Cell changed_from(const Cell& before, Cell after);
// With a "+" before a rise.
Cell with_sign(Cell cell);

struct Column {
  // A table has its names first and at most one note, last.
  enum Kind : std::uint8_t {
    kName,    // Says what the row is about. It is never shortened.
    kText,    // A word or two, aligned left.
    kNumber,  // Aligned right, and never cut.
    kNote,    // Prose, which may wrap or move under the row.
  };

  std::string header;
  Kind kind = kText;
  int drop_order = 0;  // A narrow terminal drops the highest first, and never drops 0.
  bool wide_only = false;
};

using Row = std::vector<Cell>;  // One cell for each column.

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  // What each row is about, by which a page filters it: a container, or with no container a
  // workload. Empty if the rows are about the whole.
  std::vector<ContainerKey> subjects;

  void add_row(ContainerKey subject, Row row) {
    subjects.push_back(std::move(subject));
    rows.push_back(std::move(row));
  }

  // The indexes of the columns worth showing to people: those with something in them.
  std::vector<std::size_t> shown_columns(bool wide) const;
};

inline Amount amount_in(const std::optional<Total>& total, Resource which) {
  return total ? Amount((*total)[which]) : std::nullopt;
}
constexpr const char* heading_for(Resource which) {
  return which == Resource::kCpu ? "CPU" : "Memory";
}

// As JSON has it; null when there is no value.
Doc rounded(std::optional<double> value, int decimals);

template <typename Items, typename ToDoc>
Doc list_of(const Items& items, ToDoc to_doc) {
  Doc list = Doc::list();
  for (const auto& item : items) list.push(to_doc(item));
  return list;
}

// What a function, or a member, gives for each item.
template <typename Items, typename ToValue>
auto mapped(const Items& items, ToValue to_value) {
  std::vector<std::decay_t<decltype(std::invoke(to_value, *std::begin(items)))>> values;
  for (const auto& item : items) values.push_back(std::invoke(to_value, item));
  return values;
}

// A row for each map of scalars in `entries`. All have the keys of `model`, in its order.
Table table_of(const Doc& model, const Doc& entries);

}  // namespace snug
