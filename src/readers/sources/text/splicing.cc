#include "sources/text/splicing.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "sources/text/lines.h"
#include "sources/text/spelling.h"

namespace snug {
namespace {

using Style = Syntax::Style;

// The comments of text that goes, each on a line of its own.
std::string comment_lines(const Page& page, Span span, std::size_t column) {
  std::string lines;
  for (const std::string_view comment : page.comments_in(span)) {
    lines += (std::string(column, ' ') += comment) += page.habits().line_end;
  }
  return lines;
}

// The same inside a line, which then goes on after `line_break`.
std::string comments_inline(const Page& page, Span span, const std::string& line_break) {
  std::string kept;
  for (const std::string_view comment : page.comments_in(span)) (kept += comment) += line_break;
  if (kept.empty() || span.begin == 0 || contains(" \t\n", page.text().substr(span.begin - 1, 1))) {
    return kept;
  }
  return " " + kept;
}

// From a position in a block to the end of the line on which `span` ends.
void remove_lines(Page& page, Span span, std::size_t column) {
  const Span whole{span.begin, page.next_line(span.end)};
  const std::string comments = comment_lines(page, whole, column);
  if (page.starts_line(span.begin))
    return page.replace({page.line_begin(span.begin), whole.end}, comments);
  const std::size_t after_dash = page.text().find_last_not_of(' ', span.begin - 1) + 1;
  page.replace({after_dash, whole.end}, page.habits().line_end + comments);
}

void change_block(Page& page, const Syntax& collection, const std::vector<WrittenEntry>& slots,
                  const std::vector<const Doc*>& added, std::size_t before) {
  const std::size_t column = slots.front().place.column;
  std::string lines;
  for (const Doc* entry : added) {
    lines +=
        spell_block_entry(*entry, collection.kind == Syntax::Kind::kMap, column, page.habits());
  }
  // The next entry moves up to a dash that would be left alone on its line.
  const auto kept = std::ranges::find(slots, false, &WrittenEntry::is_removed);
  const Span front{slots.front().span.begin, kept == slots.end() ? 0 : kept->span.begin};
  const bool moves_up =
      front.end > front.begin && !page.starts_line(front.begin) && page.comments_in(front).empty();
  if (moves_up) page.replace(front, "");
  for (const WrittenEntry& slot : std::span(moves_up ? kept : slots.begin(), slots.end())) {
    if (slot.is_removed) remove_lines(page, slot.span, column);
  }
  if (lines.empty()) return;
  if (before >= slots.size()) return page.insert(page.next_line(collection.end), lines);
  page.insert(slots[before].span.begin, lines.substr(column) + std::string(column, ' '));
}

void append_to_flow(Page& page, const WrittenEntry& last, const std::string& entries,
                    const std::string& line_break) {
  const std::size_t end = last.span.end;
  const std::string_view rest = trim(page.text().substr(end, page.line_end(end) - end));
  const bool has_comma = rest.starts_with(',');
  if (line_break.empty() || !trim(rest.substr(has_comma ? 1 : 0)).starts_with('#')) {
    return page.insert(end, "," + (line_break.empty() ? " " : line_break) + entries);
  }
  // The comment stays beside the entry that it is about.
  if (!has_comma) page.insert(end, ",");
  const bool ends_with_comma = page.text()[skip_blanks(page.text(), end)] == ',';
  page.insert(page.line_end(end), line_break + entries + (has_comma && ends_with_comma ? "," : ""));
}

void change_flow(Page& page, const Syntax& collection, const std::vector<WrittenEntry>& slots,
                 const std::vector<const Doc*>& added, std::size_t before) {
  std::size_t kept = slots.size() - 1;
  while (slots[kept].is_removed) --kept;
  const std::size_t model = slots[kept].span.begin;
  const std::string aligned = page.break_to(model);
  const std::string line_break = page.starts_line(model) ? aligned : "";
  const std::string separator = line_break.empty() ? ", " : "," + line_break;
  std::vector<std::string> entries;
  for (const Doc* entry : added) {
    entries.push_back(
        spell_flow_entry(*entry, collection.kind == Syntax::Kind::kMap, page.habits(), line_break));
  }
  for (std::size_t at = 0; at < kept; ++at) {
    const Span gone{slots[at].span.begin, slots[at + 1].span.begin};
    if (slots[at].is_removed) page.replace(gone, comments_inline(page, gone, aligned));
  }
  const Span tail{slots[kept].span.end, slots.back().span.end};
  if (!entries.empty() && before < slots.size()) {
    page.insert(slots[before].span.begin, join(entries, separator) + separator);
  } else if (!entries.empty() && tail.begin == tail.end) {
    append_to_flow(page, slots[kept], join(entries, separator), line_break);
  } else if (!entries.empty()) {
    page.insert(tail.begin, separator + join(entries, separator));
  }
  if (tail.begin != tail.end) page.replace(tail, comments_inline(page, tail, aligned));
}

// Changes only the lines of a `|` block that differ. False if its header would have to change.
bool edit_literal(Page& page, const Syntax& node, std::string old, std::string wanted) {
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
  std::vector<std::size_t> starts{page.next_line(node.content)};
  while (starts.size() <= before.size()) starts.push_back(page.next_line(starts.back()));
  const std::string indent(page.text().find_first_not_of(' ', starts[0]) - starts[0], ' ');
  for (const LineChange& change : changes_between(before, after)) {
    std::string lines;
    for (std::size_t at = change.new_begin; at < change.new_end; ++at) {
      const std::string_view line = after[at].substr(0, after[at].size() - 1);
      lines += (line.empty() ? "" : indent) + std::string(line) + page.habits().line_end;
    }
    page.replace({starts[change.old_begin], starts[change.old_end]}, lines);
  }
  return true;
}

void replace_inline(Page& page, const Syntax& node, const ValuePlace& place, const Doc& wanted) {
  const bool keeps_anchor = node.kind != Syntax::Kind::kAlias && !node.anchor.empty();
  const Span span{node.begin, node.end};
  const std::string line_break = page.break_to(node.content);
  std::string text = keeps_anchor ? "&" + node.anchor + " " : "";
  // JSON's `{}` opens up in a file that is indented.
  const std::size_t line = page.text().find_first_not_of(" \t", page.line_begin(node.begin));
  const bool opens = !place.in_block && page.line_begin(node.begin) > 0 && page.habits().is_json;
  text += opens ? spell_flow_entry(wanted, false, page.habits(), page.break_to(line))
                : spell_inline(wanted, page.habits(),
                               node.style == Style::kFlow ? Style::kPlain : node.style);
  const bool touches_lead = node.begin == place.lead && node.begin > 0 && !page.habits().is_json &&
                            page.text()[node.begin - 1] == ':';
  const bool needs_space = touches_lead || (place.in_block && node.begin == node.end);
  page.replace(span,
               (needs_space ? " " : "") + comments_inline(page, span, line_break + " ") + text);
}

void replace_with_block(Page& page, const Syntax& node, const ValuePlace& place,
                        const Doc& wanted) {
  const bool keeps_anchor = node.kind != Syntax::Kind::kAlias && !node.anchor.empty();
  if (place.lead > node.begin) throw Error("a key has no colon", "Add one");
  Habits habits = page.habits();
  // Under a dash, a list must stand further right.
  if (page.text()[place.lead - 1] == '-') habits.dash_indent = habits.indent;
  const BlockValue block = spell_block_value(wanted, place.column, habits);
  const Span span{place.lead, page.next_line(node.end)};
  const std::size_t first_end = page.line_end(place.lead);
  const auto beside = page.comments_in({place.lead, first_end});
  std::string head = (keeps_anchor ? " &" + node.anchor : "") + block.head;
  if (!beside.empty()) {
    const std::size_t comment = first_end - beside[0].size();
    const std::size_t gap = page.text().find_last_not_of(" \t", comment - 1) + 1;
    head += page.text().substr(gap, first_end - gap);
  }
  page.replace(span, head + habits.line_end + block.lines +
                         comment_lines(page, {first_end, span.end}, place.column));
}

}  // namespace

std::vector<WrittenEntry> slots_of(const Page& page, const Syntax& collection) {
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
          skip_blanks(page.text(), at == 0 ? collection.properties_end : slots.back().span.end);
    }
    slot.place = {.in_block = in_block,
                  .column = page.column(slot.span.begin),
                  .lead = (is_map ? skip_blanks(page.text(), first.end) : slot.span.begin) + 1};
    slots.push_back(slot);
  }
  return slots;
}

void change_entries(Page& page, const Syntax& collection, const std::vector<WrittenEntry>& slots,
                    const std::vector<const Doc*>& added, std::size_t before) {
  if (collection.style == Style::kBlock)
    return change_block(page, collection, slots, added, before);
  change_flow(page, collection, slots, added, before);
}

void replace_value(Page& page, const Syntax& node, const ValuePlace& place, const Doc& old,
                   const Doc& wanted) {
  if (wanted.type() == Doc::Type::kString && edit_literal(page, node, old.text(), wanted.text())) {
    return;
  }
  const bool was_block = node.style == Style::kBlock || node.is_block_scalar();
  // An empty `{}` is a placeholder, not a choice of style.
  const bool becomes_block = !wanted.children().empty()
                                 ? node.children.empty()
                                 : contains(wanted.text(), "\n") && node.style == Style::kPlain;
  if (place.in_block && (was_block || becomes_block))
    return replace_with_block(page, node, place, wanted);
  replace_inline(page, node, place, wanted);
}

}  // namespace snug
