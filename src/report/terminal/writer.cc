#include "report/terminal/writer.h"

#include "base/text.h"

namespace snug {

std::size_t display_width(std::string_view text) {
  const std::string clean = printable(text);
  std::size_t width = 0;
  for (std::string_view rest = clean; !rest.empty();) width += take_character(rest).width();
  return width;
}

void TerminalWriter::put(std::string_view text, Tone tone) {
  if (text.empty()) return;
  text_.append(column_ - written_, ' ');
  set_tone(tone);
  text_ += printable(text);
  written_ = column_ += display_width(text);
}

void TerminalWriter::flow(std::string_view text, Tone tone, std::size_t indent) {
  const std::string clean = printable(text);
  bool first = true;
  for (std::string_view word : split(clean, ' ')) {
    if (word.empty()) continue;
    if (!first) skip(1);
    first = false;
    if (!has_room_for(display_width(word)) && column_ > indent) wrap(indent);
    if (has_room_for(display_width(word))) {
      put(word, tone);
      continue;
    }
    while (!word.empty()) {
      const Character character = take_character(word);
      if (!has_room_for(character.width())) wrap(indent);
      put(character.bytes, tone);
    }
  }
}

void TerminalWriter::end_line() {
  set_tone(Tone::kPlain);
  text_ += '\n';
  written_ = column_ = 0;
}

void TerminalWriter::wrap(std::size_t indent) {
  end_line();
  move_to(indent);
}

void TerminalWriter::set_tone(Tone tone) {
  // In the order of Tone.
  constexpr const char* kEscapes[] = {"\x1b[0m",    "\x1b[0;2m",  "\x1b[0;1m",
                                      "\x1b[0;32m", "\x1b[0;33m", "\x1b[0;1;31m"};
  if (terminal_.colour && tone != tone_) text_ += kEscapes[static_cast<int>(tone)];
  tone_ = tone;
}

}  // namespace snug
