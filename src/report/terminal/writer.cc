#include "report/terminal/writer.h"

#include <clocale>
#include <cwchar>

#include "base/text.h"

namespace snug {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// Takes the first character off valid UTF-8.
std::string_view take_character(std::string_view& text) {
  std::size_t length = 1;
  while (length < text.size() && is_continuation(text[length])) ++length;
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(length);
  return character;
}

std::size_t character_width(std::string_view character) {
  if (character.size() == 1) return 1;
  // The C library knows widths only under a UTF-8 locale, which the user's may not be.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(kUtf8);
  std::mbstate_t state{};
  wchar_t wide = L'?';
  std::mbrtowc(&wide, character.data(), character.size(), &state);
  const int width = wcwidth(wide);
  uselocale(before);
  return width < 0 ? 1 : width;
}

std::string_view escape_for(Tone tone) {
  switch (tone) {
    case Tone::kDim:
      return "\x1b[0;2m";
    case Tone::kStrong:
      return "\x1b[0;1m";
    case Tone::kGood:
      return "\x1b[0;32m";
    case Tone::kCaution:
      return "\x1b[0;33m";
    case Tone::kDanger:
      return "\x1b[0;1;31m";
    case Tone::kPlain:
      break;
  }
  return "\x1b[0m";
}

}  // namespace

std::size_t display_width(std::string_view text) {
  const std::string clean = printable(text);
  std::size_t width = 0;
  for (std::string_view rest = clean; !rest.empty();)
    width += character_width(take_character(rest));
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
      const std::string_view character = take_character(word);
      if (!has_room_for(character_width(character))) wrap(indent);
      put(character, tone);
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
  if (terminal_.colour && tone != tone_) text_ += escape_for(tone);
  tone_ = tone;
}

}  // namespace snug
