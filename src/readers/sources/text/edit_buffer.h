#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"

namespace snug {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// A YAML or JSON value as it is written. Positions are bytes.
struct Syntax {
  enum class Kind : std::uint8_t { kScalar, kAlias, kList, kMap };
  enum class Style : std::uint8_t { kPlain, kSingle, kDouble, kLiteral, kFolded, kBlock, kFlow };

  Kind kind = Kind::kScalar;
  Style style = Style::kPlain;
  std::size_t begin = 0;    // Before its anchor and tag.
  std::size_t content = 0;  // After them.
  std::size_t end = 0;      // Before any comment that follows.
  std::size_t properties_end = 0;
  std::string anchor;            // The one that it sets or, for an alias, uses.
  std::string text;              // Of a scalar.
  std::vector<Syntax> children;  // A list's items, or a map's keys and values in turn.

  bool is_block_scalar() const { return style == Style::kLiteral || style == Style::kFolded; }
  bool sets_anchor() const { return kind != Kind::kAlias && !anchor.empty(); }
  bool is_merge_key() const {
    return kind == Kind::kScalar && style == Style::kPlain && text == "<<";
  }
};

// The first document that is not empty. The text must end with a line end, and be known to parse.
std::optional<Syntax> read_syntax(std::string_view text);

// The first position from `at` on that is neither white space nor in a comment.
std::size_t skip_blanks(std::string_view text, std::size_t at);

// How a document is laid out, so that what is added looks like the rest.
struct TextLayout {
  std::string line_end = "\n";
  std::size_t indent = 2;
  std::size_t dash_indent = 2;  // Of a list under its key.
  bool is_json = false;
};

// A document's text, which ends with a line end, and the changes to it so far. Positions are always
// those of the original.
class EditBuffer {
 public:
  EditBuffer(std::string_view text, const Syntax* root);

  std::string_view text() const { return text_; }
  const TextLayout& layout() const { return layout_; }

  std::size_t line_begin(std::size_t at) const;
  std::size_t line_end(std::size_t at) const;  // Before the CR or LF.
  std::size_t next_line(std::size_t at) const;
  std::size_t column(std::size_t at) const { return at - line_begin(at); }
  bool starts_line(std::size_t at) const;
  // A line end, and then the white space that leads to the column of `at`.
  std::string break_to(std::size_t at) const;
  std::vector<std::string_view> comments_in(Span span) const;

  // Spans must not overlap. Insertions at one place keep their order.
  void replace(Span span, std::string with) { splices_.push_back({span, std::move(with)}); }
  void insert(std::size_t at, std::string added) { replace({at, at}, std::move(added)); }
  std::string result() const;

 private:
  struct Splice {
    Span span;
    std::string with;
  };

  void find_comments(const Syntax& node, std::size_t& from);
  void find_comments_before(std::size_t end, std::size_t from);

  std::string_view text_;
  std::vector<std::size_t> line_begins_{0};
  TextLayout layout_;
  std::vector<Span> comments_;
  std::vector<Splice> splices_;
};

// Whole lines: `key: value`, or `- value` if there is no key.
std::string spell_block_entry(const Doc& value, bool with_key, std::size_t column,
                              const TextLayout& layout);

// The edits of single places in a buffer. None loses a comment.

// Where a value stands.
struct ValuePlace {
  bool in_block = false;   // Its parent is in block style.
  std::size_t column = 0;  // Of its key or dash.
  std::size_t lead = 0;    // Just after its colon or dash.
};

// One entry of a collection as it is written.
struct WrittenEntry {
  Span span;  // From its key or dash.
  const Syntax* key = nullptr;
  const Syntax* value = nullptr;
  ValuePlace place;
  bool is_removed = false;
};

std::vector<WrittenEntry> slots_of(const EditBuffer& buffer, const Syntax& collection);

// Takes out the slots so marked, and adds entries before `slots[before]`, or at the end if there is
// no such slot. A flow collection must keep one of its slots.
void change_entries(EditBuffer& buffer, const Syntax& collection,
                    const std::vector<WrittenEntry>& slots, const std::vector<const Doc*>& added,
                    std::size_t before);

// Writes another value in a node's place, under the same anchor.
void replace_value(EditBuffer& buffer, const Syntax& node, const ValuePlace& place, const Doc& old,
                   const Doc& wanted);

}  // namespace snug
