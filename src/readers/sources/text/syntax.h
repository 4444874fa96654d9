#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  std::string anchor;  // The one that it sets or, for an alias, uses.
  std::string tag;
  std::string text;              // Of a scalar.
  std::vector<Syntax> children;  // A list's items, or a map's keys and values in turn.

  bool is_block_scalar() const { return style == Style::kLiteral || style == Style::kFolded; }
  bool is_merge_key() const {
    return kind == Kind::kScalar && style == Style::kPlain && text == "<<";
  }
};

// The first document that is not empty. The text must end with a line end, and be known to parse.
std::optional<Syntax> read_syntax(std::string_view text);

// The first position from `at` on that is neither white space nor in a comment.
std::size_t skip_blanks(std::string_view text, std::size_t at);

}  // namespace snug
