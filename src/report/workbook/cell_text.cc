#include "report/workbook/sheet.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug {
namespace {

// Excel takes 32,767 characters. In bytes, this leaves room for `with_codes_escaped`.
constexpr std::size_t kLongestCell = 16'000;
constexpr const char* kOverflowName = "Long text";

std::string spelled_out(std::string_view raw) {
  std::string text;
  while (!raw.empty()) {
    const Character next = take_character(raw);
    // XML has no way to write these two.
    if (next.code == 0xfffe || next.code == 0xffff) {
      text += fmt::format("\\u{:04x}", next.code);
    } else if (next.is_printable() || next.code == '\n') {
      text += next.bytes;
    } else {
      for (const unsigned char byte : next.bytes) text += fmt::format("\\x{:02x}", byte);
    }
  }
  return text;
}

// A reader takes "_x0041_" for "A", unless its first character is itself written that way.
std::string with_codes_escaped(std::string_view raw) {
  std::string text;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const std::string_view next = raw.substr(at, 7);
    const bool is_code = next.size() == 7 && next.starts_with("_x") && next.back() == '_' &&
                         next.find_first_not_of("0123456789abcdefABCDEF", 2) == 6;
    text += is_code ? std::string_view("_x005F_") : raw.substr(at, 1);
  }
  return text;
}

// As much as a cell holds, in whole characters.
std::string take_cellful(std::string_view& text) {
  std::size_t length = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t next = take_character(rest).bytes.size();
    if (length + next > kLongestCell) break;
    length += next;
  }
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return with_codes_escaped(taken);
}

void fit_text(std::string& text, Sheet& overflow) {
  const std::string whole = spelled_out(text);
  std::string_view rest = whole;
  text = take_cellful(rest);
  if (rest.empty()) return;
  const std::string mark = fmt::format("[{} {}]", kOverflowName, overflow.rows.size());
  text = fmt::format("{} ... continued in the sheet {}", text, mark);
  while (!rest.empty()) overflow.rows.push_back({{.text = mark}, {.text = take_cellful(rest)}});
}

}  // namespace

void fit_texts(std::vector<Sheet>& sheets) {
  constexpr auto kHeader = SheetCell::Place::kHeader;
  Sheet overflow{.name = kOverflowName,
                 .widths = {18, 120},
                 .rows = {{{.text = "Of", .place = kHeader}, {.text = "Text", .place = kHeader}}}};
  for (Sheet& sheet : sheets) {
    for (SheetRow& row : sheet.rows) {
      for (SheetCell& cell : row) fit_text(cell.text, overflow);
    }
  }
  overflow.listed_rows = overflow.rows.size() - 1;
  if (overflow.listed_rows > 0) sheets.push_back(std::move(overflow));
}

}  // namespace snug
