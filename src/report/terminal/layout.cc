#include "report/terminal/layout.h"

#include <algorithm>

#include "report/terminal/writer.h"

namespace snug {
namespace {

constexpr std::size_t kNarrowestNote = 22;
constexpr std::size_t kMostNoteLines = 3;
constexpr std::size_t kMostExtraIndent = 16;

class Planner {
 public:
  Planner(const Table& table, const Terminal& terminal, bool wide)
      : table_(table), terminal_(terminal), wide_(wide), widths_(table.columns.size()) {
    for (const std::size_t column : table.shown_columns(wide)) {
      const Slot slot = measure(column);
      const Column::Kind kind = table.columns[column].kind;
      if (kind == Column::kNote) {
        whole_.note = slot;
      } else {
        (kind == Column::kName ? whole_.names : whole_.values).push_back(slot);
      }
    }
  }

  TableLayout plan() const {
    if (TableLayout layout = whole_; place(layout)) return layout;
    for (const bool note_beside : {true, false}) {
      // Whole sentences read badly in a narrow column.
      if (note_beside && wide_) continue;
      TableLayout layout = whole_;
      layout.note_beside = note_beside;
      do {
        for (const std::size_t percent : {100, 95, 90, 85}) {
          for (Slot& slot : layout.names) slot.width = width_covering(slot.column, percent);
          if (place(layout)) return layout;
        }
      } while (drop_one(layout, false));
    }
    TableLayout layout = whole_;
    layout.note_beside = false;
    layout.stacked = true;
    while (!place(layout) && drop_one(layout, true)) {
    }
    indent_values(layout);
    line_up_names(layout);
    return layout;
  }

 private:
  Slot measure(std::size_t column) {
    std::size_t before = 0;
    for (const Row& row : table_.rows) {
      widths_[column].push_back(display_width(row[column].words(wide_)));
      before = std::max(before, display_width(row[column].before));
    }
    std::ranges::sort(widths_[column]);
    if (before > 0) before += display_width(arrow_for(terminal_));
    const std::size_t text = widths_[column].back();
    return {.column = column,
            .width = std::max(before + text, display_width(table_.columns[column].header)),
            .text_width = text};
  }

  // The width that holds the header and this share of the cells.
  std::size_t width_covering(std::size_t column, std::size_t percent) const {
    const auto& widths = widths_[column];
    return std::max(widths[(widths.size() * percent + 99) / 100 - 1],
                    display_width(table_.columns[column].header));
  }

  // Sets each slot's start, and says whether they fit.
  bool place(TableLayout& layout) const {
    std::size_t next = layout.stacked ? kRowIndent : 0;
    const auto take = [&](Slot& slot) {
      slot.start = next;
      next += slot.width + kColumnGap;
    };
    if (!layout.stacked) std::ranges::for_each(layout.names, take);
    std::ranges::for_each(layout.values, take);
    if (layout.note && layout.note_beside) {
      const std::size_t whole = width_covering(layout.note->column, 100);
      const std::size_t wrapped = std::max(kNarrowestNote, whole / kMostNoteLines);
      layout.note->width = wide_ ? whole : std::min(whole, wrapped);
      take(*layout.note);
    }
    return terminal_.width == 0 || next <= terminal_.width + kColumnGap;
  }

  // Further right if there is room, so that the eye can run down the names.
  void indent_values(TableLayout& layout) const {
    if (layout.values.empty()) return;
    const std::size_t spare =
        terminal_.width - layout.values.back().start - layout.values.back().width;
    for (Slot& slot : layout.values) slot.start += std::min(spare, kMostExtraIndent);
  }

  // On their own line they keep columns, unless that would push one past its end.
  void line_up_names(TableLayout& layout) const {
    std::size_t next = 0;
    for (Slot& slot : layout.names) {
      slot.start = next;
      next += slot.width + kColumnGap;
    }
    if (layout.note) layout.note->start = next;
    if (next <= terminal_.width + kColumnGap) return;
    for (Slot& slot : layout.names) slot.start = 0;
    if (layout.note) layout.note->start = 0;
  }

  bool drop_one(TableLayout& layout, bool even_essential) const {
    const auto order_of = [&](const Slot& slot) {
      return std::pair(table_.columns[slot.column].drop_order, slot.column);
    };
    const auto least = std::ranges::max_element(layout.values, {}, order_of);
    if (least == layout.values.end()) return false;
    const bool essential = order_of(*least).first == 0;
    if (essential && !even_essential) return false;
    if (essential || wide_) {
      layout.overflow.push_back(least->column);
      std::ranges::sort(layout.overflow);
    }
    layout.values.erase(least);
    return true;
  }

  const Table& table_;
  Terminal terminal_;
  bool wide_;
  std::vector<std::vector<std::size_t>> widths_;  // Of each column's cells, in rising order.
  TableLayout whole_;
};

}  // namespace

TableLayout lay_out(const Table& table, const Terminal& terminal, bool wide) {
  return Planner(table, terminal, wide).plan();
}

}  // namespace snug
