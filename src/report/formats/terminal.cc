#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "report/format.h"
#include "report/terminal/layout.h"
#include "report/terminal/plot.h"
#include "report/terminal/writer.h"

namespace snug {
namespace {

std::vector<std::string> headers_of(const Table& table) {
  std::vector<std::string> headers;
  for (const Column& column : table.columns) {
    std::string& header = headers.emplace_back(column.header);
    for (char& c : header) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  return headers;
}

class Page {
 public:
  Page(const Terminal& terminal, bool wide) : terminal_(terminal), wide_(wide), pen_(terminal) {}

  std::string write(const Report& report) {
    plan_tables(report);
    std::string chapter;
    for (const Section& section : report.sections) {
      if (!section.is_shown(wide_)) continue;
      if (!pen_.text().empty()) pen_.end_line();
      if (section.chapter != chapter && !section.chapter.empty()) {
        draw(Paragraph{"== " + section.chapter + " ==", Tone::kStrong});
      }
      chapter = section.chapter;
      if (!section.title.empty()) draw(Paragraph{section.title, section.tone});
      for (const Block& block : section.blocks) {
        std::visit([this](const auto& held) { draw(held); }, block);
      }
    }
    return pen_.text();
  }

 private:
  // Tables with the same headers are laid out as one, so that they line up down the page.
  void plan_tables(const Report& report) {
    std::map<std::vector<std::string>, Table> alike;
    for (const Section& section : report.sections) {
      for (const Block& block : section.blocks) {
        const auto* table = std::get_if<Table>(&block);
        if (table == nullptr || !section.is_shown(wide_)) continue;
        Table& all = alike[headers_of(*table)];
        all.columns = table->columns;
        all.rows.insert(all.rows.end(), table->rows.begin(), table->rows.end());
      }
    }
    for (const auto& [headers, all] : alike) layouts_[headers] = lay_out(all, terminal_, wide_);
  }

  void draw(const Paragraph& paragraph) {
    pen_.move_to(paragraph.indented ? kRowIndent : 0);
    pen_.flow(paragraph.text, paragraph.tone, pen_.column());
    pen_.end_line();
  }

  void draw(const Code& code) {
    for (const auto line : code.lines()) {
      pen_.put(line);
      pen_.end_line();
    }
  }

  void draw(const Chart& chart) { plot(chart, terminal_, pen_); }

  void draw(const Table& table) {
    if (table.rows.empty()) return;
    const auto headers = headers_of(table);
    const TableLayout& layout = layouts_.at(headers);
    Row header_row;
    for (const std::string& header : headers) header_row.push_back(text_cell(header, Tone::kDim));
    draw_names(header_row, layout);
    if (layout.stacked) finish_line();
    draw_values(header_row, layout, table);
    if (layout.note && layout.note_beside) draw_note(header_row, layout, layout.note->start);
    finish_line();
    for (const Row& row : table.rows) draw_row(row, layout, table);
  }

  void draw_row(const Row& row, const TableLayout& layout, const Table& table) {
    draw_names(row, layout);
    bool note_due = layout.note && !row[layout.note->column].text.empty();
    if (layout.stacked) {
      if (note_due) note_due = !append_note(row[layout.note->column], layout.note->start);
      finish_line();
    }
    draw_values(row, layout, table);
    if (note_due && layout.note_beside) draw_note(row, layout, layout.note->start);
    finish_line();
    draw_overflow(row, layout, table);
    if (note_due && !layout.note_beside) draw_note(row, layout, kRowIndent);
    finish_line();
  }

  void draw_names(const Row& row, const TableLayout& layout) {
    for (const Slot& slot : layout.names) {
      const Cell& cell = row[slot.column];
      const bool leads = layout.stacked && pen_.column() == 0 && cell.tone == Tone::kPlain;
      if (slot.start > 0) {
        go_to(slot.start);
      } else if (pen_.column() > 0) {
        pen_.skip(kColumnGap);
      }
      pen_.flow(cell.words(wide_), leads ? Tone::kStrong : cell.tone, kColumnGap);
    }
  }

  void draw_values(const Row& row, const TableLayout& layout, const Table& table) {
    for (const Slot& slot : layout.values) {
      const Cell& cell = row[slot.column];
      if (cell.text.empty()) continue;
      const std::size_t end = slot.start + slot.width;
      const bool is_number = table.columns[slot.column].kind == Column::kNumber;
      const std::size_t width = display_width(cell.words(wide_));
      if (!cell.before.empty()) {
        const std::string before = cell.before + std::string(arrow_for(terminal_));
        go_to(end - slot.text_width - display_width(before));
        pen_.put(before, Tone::kDim);
        pen_.move_to(is_number ? end - width : 0);
      } else {
        go_to(is_number ? end - width : slot.start);
      }
      pen_.put(cell.words(wide_), cell.tone);
    }
  }

  void draw_overflow(const Row& row, const TableLayout& layout, const Table& table) {
    for (const std::size_t column : layout.overflow) {
      const Cell& cell = row[column];
      if (cell.text.empty()) continue;
      const std::string label = table.columns[column].header + ": ";
      const std::string value =
          (cell.before.empty() ? "" : cell.before + std::string(arrow_for(terminal_))) +
          cell.words(wide_);
      if (!pen_.has_room_for(kColumnGap + display_width(label + value))) finish_line();
      pen_.skip(pen_.column() == 0 ? kRowIndent : kColumnGap);
      pen_.flow(label, Tone::kDim, kRowIndent);
      pen_.skip(1);
      pen_.flow(value, cell.tone, kRowIndent);
    }
    finish_line();
  }

  // In brackets after the names, if it fits there.
  bool append_note(const Cell& cell, std::size_t start) {
    const std::string text = "(" + cell.words(wide_) + ")";
    start = std::max(start, pen_.column() + kColumnGap);
    if (wide_ || !pen_.has_room_for(start - pen_.column() + display_width(text))) return false;
    pen_.move_to(start);
    pen_.put(text, cell.tone);
    return true;
  }

  void draw_note(const Row& row, const TableLayout& layout, std::size_t start) {
    const Cell& cell = row[layout.note->column];
    go_to(start);
    pen_.flow(cell.words(wide_), cell.tone, start);
  }

  // On the next line, if a long name has run past that column.
  void go_to(std::size_t column) {
    if (pen_.column() > 0 && pen_.column() + kColumnGap > column) pen_.end_line();
    pen_.move_to(column);
  }

  void finish_line() {
    if (pen_.column() > 0) pen_.end_line();
  }

  Terminal terminal_;
  bool wide_;
  TerminalWriter pen_;
  std::map<std::vector<std::string>, TableLayout> layouts_;
};

}  // namespace

std::string render_table(const Report& report, const Terminal& terminal) {
  return Page(terminal, false).write(report);
}

std::string render_wide(const Report& report, const Terminal& terminal) {
  return Page(terminal, true).write(report);
}

}  // namespace snug
