#include <algorithm>
#include <cctype>
#include <span>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/text/edit_buffer.h"
#include "sources/text/lines.h"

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

std::string spell_flow(const Doc& value, const TextLayout& layout, const std::string& line_break);

// On one line. A string is quoted as `style` asks, or more strongly where it must be.
std::string spell_inline(const Doc& value, const TextLayout& layout,
                         Syntax::Style style = Syntax::Style::kPlain) {
  if (value.is_null()) return "null";
  if (!value.is_scalar()) return spell_flow(value, layout, "");
  if (value.type() != Doc::Type::kString) return value.text();
  return spell_string(value.text(), layout.is_json ? Syntax::Style::kDouble : style);
}

// One entry of a flow collection: `key: value`, or an item if there is no key. In JSON it takes
// several lines, each begun by `line_break`, unless that is empty.
std::string spell_flow_entry(const Doc& value, bool with_key, const TextLayout& layout,
                             const std::string& line_break) {
  const std::string key = with_key ? spell_inline(value.key(), layout) + ": " : "";
  const bool is_spread = layout.is_json && !value.children().empty();
  return key + (is_spread ? spell_flow(value, layout, line_break) : spell_inline(value, layout));
}

std::string spell_flow(const Doc& value, const TextLayout& layout, const std::string& line_break) {
  if (value.children().empty()) return value.is_map() ? "{}" : "[]";
  const std::string step = line_break.ends_with('\t') ? "\t" : std::string(layout.indent, ' ');
  const std::string inner = line_break.empty() ? "" : line_break + step;
  std::vector<std::string> entries;
  for (const Doc& child : value) {
    entries.push_back(spell_flow_entry(child, value.is_map(), layout, inner));
  }
  const std::string body = inner + join(entries, inner.empty() ? ", " : "," + inner) + line_break;
  return value.is_map() ? "{" + body + "}" : "[" + body + "]";
}

// Whether a `|` block can hold exactly this text.
bool fits_literal(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const auto lines = split(text, '\n');
  return !text.empty() && !contains(" \t\n", text.substr(0, 1)) && !trim(lines.back()).empty() &&
         std::ranges::all_of(lines, is_printable);
}

// What follows a key's colon at `column` in block style: the rest of that line, and whole lines.
struct BlockValue {
  std::string head;
  std::string lines;
};

BlockValue spell_block_value(const Doc& value, std::size_t column, const TextLayout& layout) {
  BlockValue block;
  for (const Doc& child : value) {
    block.lines +=
        spell_block_entry(child, value.is_map(),
                          column + (value.is_map() ? layout.indent : layout.dash_indent), layout);
  }
  if (!block.lines.empty()) return block;
  std::string_view text = value.text();
  if (!contains(text, "\n") || !fits_literal(text)) return {" " + spell_inline(value, layout), ""};
  block.head = text.ends_with('\n') ? " |" : " |-";
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) block.lines += std::string(column + layout.indent, ' ') += line;
    block.lines += layout.line_end;
  }
  return block;
}

using Style = Syntax::Style;

// The comments of text that goes, each on a line of its own.
std::string comment_lines(const EditBuffer& buffer, Span span, std::size_t column) {
  std::string lines;
  for (const std::string_view comment : buffer.comments_in(span)) {
    lines += (std::string(column, ' ') += comment) += buffer.layout().line_end;
  }
  return lines;
}

// The same inside a line, which then goes on after `line_break`.
std::string comments_inline(const EditBuffer& buffer, Span span, const std::string& line_break) {
  std::string kept;
  for (const std::string_view comment : buffer.comments_in(span)) (kept += comment) += line_break;
  if (kept.empty() || span.begin == 0 ||
      contains(" \t\n", buffer.text().substr(span.begin - 1, 1))) {
    return kept;
  }
  return " " + kept;
}

// From a position in a block to the end of the line on which `span` ends.
void remove_lines(EditBuffer& buffer, Span span, std::size_t column) {
  const Span whole{span.begin, buffer.next_line(span.end)};
  const std::string comments = comment_lines(buffer, whole, column);
  if (buffer.starts_line(span.begin))
    return buffer.replace({buffer.line_begin(span.begin), whole.end}, comments);
  const std::size_t after_dash = buffer.text().find_last_not_of(' ', span.begin - 1) + 1;
  buffer.replace({after_dash, whole.end}, buffer.layout().line_end + comments);
}

void change_block(EditBuffer& buffer, const Syntax& collection,
                  const std::vector<WrittenEntry>& slots, const std::vector<const Doc*>& added,
                  std::size_t before) {
  const std::size_t column = slots.front().place.column;
  std::string lines;
  for (const Doc* entry : added) {
    lines +=
        spell_block_entry(*entry, collection.kind == Syntax::Kind::kMap, column, buffer.layout());
  }
  // The next entry moves up to a dash that would be left alone on its line.
  const auto kept = std::ranges::find(slots, false, &WrittenEntry::is_removed);
  const Span front{slots.front().span.begin, kept == slots.end() ? 0 : kept->span.begin};
  const bool moves_up = front.end > front.begin && !buffer.starts_line(front.begin) &&
                        buffer.comments_in(front).empty();
  if (moves_up) buffer.replace(front, "");
  for (const WrittenEntry& slot : std::span(moves_up ? kept : slots.begin(), slots.end())) {
    if (slot.is_removed) remove_lines(buffer, slot.span, column);
  }
  if (lines.empty()) return;
  if (before >= slots.size()) return buffer.insert(buffer.next_line(collection.end), lines);
  buffer.insert(slots[before].span.begin, lines.substr(column) + std::string(column, ' '));
}

void append_to_flow(EditBuffer& buffer, const WrittenEntry& last, const std::string& entries,
                    const std::string& line_break) {
  const std::size_t end = last.span.end;
  if (line_break.empty()) return buffer.insert(end, ", " + entries);
  const std::string_view rest = trim(buffer.text().substr(end, buffer.line_end(end) - end));
  const bool has_comma = rest.starts_with(',');
  if (!trim(rest.substr(has_comma ? 1 : 0)).starts_with('#')) {
    return buffer.insert(end, "," + line_break + entries);
  }
  // The comment stays beside the entry that it is about.
  if (!has_comma) buffer.insert(end, ",");
  const bool ends_with_comma = buffer.text()[skip_blanks(buffer.text(), end)] == ',';
  buffer.insert(buffer.line_end(end),
                line_break + entries + (has_comma && ends_with_comma ? "," : ""));
}

void change_flow(EditBuffer& buffer, const Syntax& collection,
                 const std::vector<WrittenEntry>& slots, const std::vector<const Doc*>& added,
                 std::size_t before) {
  std::size_t kept = slots.size() - 1;
  while (slots[kept].is_removed) --kept;
  const std::size_t model = slots[kept].span.begin;
  const std::string line_break = buffer.starts_line(model) ? buffer.break_to(model) : "";
  // A line can be a whole file of JSON, so its column is counted only for a comment.
  const auto remove = [&](Span gone) {
    const bool is_bare = buffer.comments_in(gone).empty();
    buffer.replace(gone, is_bare ? "" : comments_inline(buffer, gone, buffer.break_to(model)));
  };
  const std::string separator = line_break.empty() ? ", " : "," + line_break;
  std::vector<std::string> entries;
  for (const Doc* entry : added) {
    entries.push_back(spell_flow_entry(*entry, collection.kind == Syntax::Kind::kMap,
                                       buffer.layout(), line_break));
  }
  for (std::size_t at = 0; at < kept; ++at) {
    if (slots[at].is_removed) remove({slots[at].span.begin, slots[at + 1].span.begin});
  }
  const Span tail{slots[kept].span.end, slots.back().span.end};
  if (!entries.empty() && before < slots.size()) {
    buffer.insert(slots[before].span.begin, join(entries, separator) + separator);
  } else if (!entries.empty() && tail.begin == tail.end) {
    append_to_flow(buffer, slots[kept], join(entries, separator), line_break);
  } else if (!entries.empty()) {
    buffer.insert(tail.begin, separator + join(entries, separator));
  }
  if (tail.begin != tail.end) remove(tail);
}

// Changes only the lines of a `|` block that differ. False if its header would have to change.
bool edit_literal(EditBuffer& buffer, const Syntax& node, std::string old, std::string wanted) {
  if (node.style != Style::kLiteral || !fits_literal(old) || !fits_literal(wanted) ||
      old.ends_with('\n') != wanted.ends_with('\n')) {
    return false;
  }
  if (!old.ends_with('\n')) {
    old += '\n';
    wanted += '\n';
  }
  const auto before = lines_of(old);
  const auto after = lines_of(wanted);
  std::vector<std::size_t> starts{buffer.next_line(node.content)};
  while (starts.size() <= before.size()) starts.push_back(buffer.next_line(starts.back()));
  const std::string indent(buffer.text().find_first_not_of(' ', starts[0]) - starts[0], ' ');
  for (const LineChange& change : changes_between(before, after)) {
    std::string lines;
    for (std::size_t at = change.new_begin; at < change.new_end; ++at) {
      const std::string_view line = after[at].substr(0, after[at].size() - 1);
      lines += (line.empty() ? "" : indent) + std::string(line) + buffer.layout().line_end;
    }
    buffer.replace({starts[change.old_begin], starts[change.old_end]}, lines);
  }
  return true;
}

void replace_inline(EditBuffer& buffer, const Syntax& node, const ValuePlace& place,
                    const Doc& wanted) {
  const Span span{node.begin, node.end};
  const std::string line_break =
      buffer.comments_in(span).empty() ? "" : buffer.break_to(node.content);
  std::string text = node.sets_anchor() ? "&" + node.anchor + " " : "";
  // JSON's `{}` opens up in a file that is indented.
  const std::size_t line = buffer.text().find_first_not_of(" \t", buffer.line_begin(node.begin));
  const bool opens =
      !place.in_block && buffer.line_begin(node.begin) > 0 && buffer.layout().is_json;
  text += opens ? spell_flow_entry(wanted, false, buffer.layout(), buffer.break_to(line))
                : spell_inline(wanted, buffer.layout(),
                               node.style == Style::kFlow ? Style::kPlain : node.style);
  const bool touches_lead = node.begin == place.lead && node.begin > 0 &&
                            !buffer.layout().is_json && buffer.text()[node.begin - 1] == ':';
  const bool needs_space = touches_lead || (place.in_block && node.begin == node.end);
  buffer.replace(span,
                 (needs_space ? " " : "") + comments_inline(buffer, span, line_break + " ") + text);
}

void replace_with_block(EditBuffer& buffer, const Syntax& node, const ValuePlace& place,
                        const Doc& wanted) {
  if (place.lead > node.begin) throw Error("a key has no colon", "Add one");
  TextLayout layout = buffer.layout();
  // Under a dash, a list must stand further right.
  if (buffer.text()[place.lead - 1] == '-') layout.dash_indent = layout.indent;
  const BlockValue block = spell_block_value(wanted, place.column, layout);
  const Span span{place.lead, buffer.next_line(node.end)};
  const std::size_t first_end = buffer.line_end(place.lead);
  const auto beside = buffer.comments_in({place.lead, first_end});
  std::string head = (node.sets_anchor() ? " &" + node.anchor : "") + block.head;
  if (!beside.empty()) {
    const std::size_t comment = first_end - beside[0].size();
    const std::size_t gap = buffer.text().find_last_not_of(" \t", comment - 1) + 1;
    head += buffer.text().substr(gap, first_end - gap);
  }
  buffer.replace(span, head + layout.line_end + block.lines +
                           comment_lines(buffer, {first_end, span.end}, place.column));
}

}  // namespace

std::string spell_block_entry(const Doc& value, bool with_key, std::size_t column,
                              const TextLayout& layout) {
  if (!with_key && !value.children().empty()) {
    std::string lines;
    for (const Doc& child : value) {
      lines += spell_block_entry(child, value.is_map(), column + 2, layout);
    }
    lines[column] = '-';
    return lines;
  }
  const BlockValue block = spell_block_value(value, column, layout);
  return std::string(column, ' ') + (with_key ? spell_inline(value.key(), layout) + ":" : "-") +
         block.head + layout.line_end + block.lines;
}

std::vector<WrittenEntry> slots_of(const EditBuffer& buffer, const Syntax& collection) {
  const bool in_block = collection.style == Style::kBlock;
  const bool is_map = collection.kind == Syntax::Kind::kMap;
  std::vector<WrittenEntry> slots;
  for (std::size_t at = 0; at < collection.children.size(); at += is_map ? 2 : 1) {
    const Syntax& first = collection.children[at];
    const Syntax& value = collection.children[is_map ? at + 1 : at];
    WrittenEntry slot{
        .span = {first.begin, value.end}, .key = is_map ? &first : nullptr, .value = &value};
    if (in_block) {
      slot.span.begin =
          skip_blanks(buffer.text(), at == 0 ? collection.properties_end : slots.back().span.end);
    }
    slot.place = {.in_block = in_block,
                  .column = buffer.column(slot.span.begin),
                  .lead = (is_map ? skip_blanks(buffer.text(), first.end) : slot.span.begin) + 1};
    slots.push_back(slot);
  }
  return slots;
}

void change_entries(EditBuffer& buffer, const Syntax& collection,
                    const std::vector<WrittenEntry>& slots, const std::vector<const Doc*>& added,
                    std::size_t before) {
  if (collection.style == Style::kBlock)
    return change_block(buffer, collection, slots, added, before);
  change_flow(buffer, collection, slots, added, before);
}

void replace_value(EditBuffer& buffer, const Syntax& node, const ValuePlace& place, const Doc& old,
                   const Doc& wanted) {
  if (wanted.type() == Doc::Type::kString &&
      edit_literal(buffer, node, old.text(), wanted.text())) {
    return;
  }
  const bool was_block = node.style == Style::kBlock || node.is_block_scalar();
  // An empty `{}` is a placeholder, not a choice of style.
  const bool becomes_block = !wanted.children().empty()
                                 ? node.children.empty()
                                 : contains(wanted.text(), "\n") && node.style == Style::kPlain;
  if (place.in_block && (was_block || becomes_block))
    return replace_with_block(buffer, node, place, wanted);
  replace_inline(buffer, node, place, wanted);
}

}  // namespace snug
