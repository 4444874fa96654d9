#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "report/format.h"

namespace snug {

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kRowIndent = 4;  // Of the lines that continue a row.

// What stands between the two sides of a change.
constexpr std::string_view arrow_for(const Terminal& terminal) {
  return terminal.unicode ? " → " : " -> ";
}

// A column's place on the line.
struct Slot {
  std::size_t column = 0;
  std::size_t start = 0;
  std::size_t width = 0;
  std::size_t text_width = 0;  // Of what follows the arrows, which line up.
};

// Where a table's columns go at one width. As room runs out: the note wraps, optional columns are
// dropped, the few longest names push their numbers down a line, the note moves under its row, and
// at last every row's names get a line of their own.
struct TableLayout {
  std::vector<Slot> names;
  std::vector<Slot> values;
  std::optional<Slot> note;
  std::vector<std::size_t> overflow;  // Columns that go under the row, as "header value".
  bool note_beside = true;
  bool stacked = false;
};

// `wide` adds the wide-only columns and drops none.
TableLayout lay_out(const Table& table, const Terminal& terminal, bool wide);

}  // namespace snug
