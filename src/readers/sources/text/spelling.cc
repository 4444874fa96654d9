#include "sources/text/spelling.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

bool is_printable(std::string_view text) { return printable(text) == text; }

// Bare in any context, and to any YAML reader.
bool can_be_bare(const std::string& text) {
  const bool simple = std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           contains("-_./%", std::string(1, static_cast<char>(letter)));
  });
  return simple && !text.empty() && std::isalnum(static_cast<unsigned char>(text[0])) != 0 &&
         to_yaml(text).starts_with(text);
}

std::string spell_string(const std::string& text, Syntax::Style style) {
  if (style == Syntax::Style::kPlain && can_be_bare(text)) return text;
  if (style != Syntax::Style::kSingle || !is_printable(text)) {
    return to_json(text, JsonStyle::kCompact);
  }
  return "'" + join(split(text, '\''), "''") + "'";
}

std::string spell_flow(const Doc& value, const Habits& habits, const std::string& line_break) {
  if (value.children().empty()) return value.is_map() ? "{}" : "[]";
  const std::string step = line_break.ends_with('\t') ? "\t" : std::string(habits.indent, ' ');
  const std::string inner = line_break.empty() ? "" : line_break + step;
  std::vector<std::string> entries;
  for (const Doc& child : value) {
    entries.push_back(spell_flow_entry(child, value.is_map(), habits, inner));
  }
  const std::string body = inner + join(entries, inner.empty() ? ", " : "," + inner) + line_break;
  return value.is_map() ? "{" + body + "}" : "[" + body + "]";
}

}  // namespace

std::string spell_inline(const Doc& value, const Habits& habits, Syntax::Style style) {
  if (value.is_null()) return "null";
  if (!value.is_scalar()) return spell_flow(value, habits, "");
  if (value.type() != Doc::Type::kString) return value.text();
  return spell_string(value.text(), habits.is_json ? Syntax::Style::kDouble : style);
}

std::string spell_flow_entry(const Doc& value, bool with_key, const Habits& habits,
                             const std::string& line_break) {
  const std::string key = with_key ? spell_inline(value.key(), habits) + ": " : "";
  const bool is_spread = habits.is_json && !value.children().empty();
  return key + (is_spread ? spell_flow(value, habits, line_break) : spell_inline(value, habits));
}

BlockValue spell_block_value(const Doc& value, std::size_t column, const Habits& habits) {
  BlockValue block;
  for (const Doc& child : value) {
    block.lines +=
        spell_block_entry(child, value.is_map(),
                          column + (value.is_map() ? habits.indent : habits.dash_indent), habits);
  }
  if (!block.lines.empty()) return block;
  std::string_view text = value.text();
  if (!contains(text, "\n") || !fits_literal(text)) return {" " + spell_inline(value, habits), ""};
  block.head = text.ends_with('\n') ? " |" : " |-";
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) block.lines += std::string(column + habits.indent, ' ') += line;
    block.lines += habits.line_end;
  }
  return block;
}

std::string spell_block_entry(const Doc& value, bool with_key, std::size_t column,
                              const Habits& habits) {
  if (!with_key && !value.children().empty()) {
    std::string lines;
    for (const Doc& child : value) {
      lines += spell_block_entry(child, value.is_map(), column + 2, habits);
    }
    lines[column] = '-';
    return lines;
  }
  const BlockValue block = spell_block_value(value, column, habits);
  return std::string(column, ' ') + (with_key ? spell_inline(value.key(), habits) + ":" : "-") +
         block.head + habits.line_end + block.lines;
}

bool fits_literal(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const auto lines = split(text, '\n');
  return !text.empty() && !contains(" \t\n", text.substr(0, 1)) && !trim(lines.back()).empty() &&
         std::ranges::all_of(lines, is_printable);
}

}  // namespace snug
