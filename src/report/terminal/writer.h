#pragma once

#include <string>
#include <string_view>

#include "report/format.h"

namespace snug {

// The terminal columns that text takes once it is printable. CJK characters take two.
std::size_t display_width(std::string_view text);

// Writes lines for a terminal. All text is made printable, so the only escape sequences are the
// writer's own colours, and no line ends in spaces.
class TerminalWriter {
 public:
  explicit TerminalWriter(const Terminal& terminal) : terminal_(terminal) {}

  // Where the next text would start.
  std::size_t column() const { return column_; }
  bool has_room_for(std::size_t width) const {
    return terminal_.width == 0 || column_ + width <= terminal_.width;
  }

  void skip(std::size_t spaces) { column_ += spaces; }
  // Never moves back.
  void move_to(std::size_t column) { column_ = std::max(column_, column); }
  void put(std::string_view text, Tone tone = Tone::kPlain);
  // Breaks between words, and within one only if it is longer than a line. Lines after the first
  // start at `indent`.
  void flow(std::string_view text, Tone tone, std::size_t indent);
  void end_line();

  const std::string& text() const { return text_; }

 private:
  void set_tone(Tone tone);
  void wrap(std::size_t indent);

  Terminal terminal_;
  std::string text_;
  std::size_t column_ = 0;
  std::size_t written_ = 0;  // The column after the last text of this line.
  Tone tone_ = Tone::kPlain;
};

}  // namespace snug
