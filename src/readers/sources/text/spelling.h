#pragma once

#include <string>

#include "base/doc.h"
#include "sources/text/page.h"

// New values as text, in a document's own habits.
namespace snug {

// On one line. A string is quoted as `style` asks, or more strongly where it must be.
std::string spell_inline(const Doc& value, const Habits& habits,
                         Syntax::Style style = Syntax::Style::kPlain);

// One entry of a flow collection: `key: value`, or an item if there is no key. In JSON it takes
// several lines, each begun by `line_break`, unless that is empty.
std::string spell_flow_entry(const Doc& value, bool with_key, const Habits& habits,
                             const std::string& line_break);

// What follows a key's colon at `column` in block style: the rest of that line, and whole lines.
struct BlockValue {
  std::string head;
  std::string lines;
};
BlockValue spell_block_value(const Doc& value, std::size_t column, const Habits& habits);

// Whole lines: `key: value`, or `- value` if there is no key.
std::string spell_block_entry(const Doc& value, bool with_key, std::size_t column,
                              const Habits& habits);

// Whether a `|` block can hold exactly this text.
bool fits_literal(std::string_view text);

}  // namespace snug
