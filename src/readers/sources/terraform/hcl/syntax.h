#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// HCL's native syntax, with the bytes that each part stands in.
namespace snug::hcl {

// What `text` and `parts` hold is given for each kind.
enum class Kind : std::uint8_t {
  kBlock,     // Its type; its entries and blocks. A file is one with no type.
  kEntry,     // `key = value`, of a block or an object; the key and the value.
  kKeyword,   // "true", "false" or "null".
  kNumber,    // As written.
  kName,      // A variable, or a bare key.
  kQuoted,    // Nothing; the parts of a template.
  kHeredoc,   // The same. So is a template file, and the body of a directive.
  kText,      // A run of a template: an escape, or else plain text up to a line's end.
  kIf,        // Nothing; the condition, the body, and the other body if it has one.
  kEach,      // `%{ for }`. Nothing; the collection and the body.
  kTuple,     // Nothing; its items.
  kObject,    // Nothing; its entries.
  kFor,       // "[", "{", or "..." if it groups; the collection, key, value and condition.
  kCall,      // The function; its arguments.
  kSpread,    // `list...`. Nothing; the list.
  kMember,    // `a.b`. The name; what it is of.
  kIndex,     // Nothing; the collection and the key.
  kSplat,     // Nothing; the collection, and what is taken of each `kItem`.
  kItem,      //
  kChoice,    // `a ? b : c`. Nothing; those three.
  kOperator,  // The sign; one operand or two.
  kParens,    // Nothing; the expression.
  kNothing,   // A part of `kFor` that is left out.
};

struct Node {
  Kind kind = Kind::kNothing;
  int line = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  // A block's `{`, an entry's `=`, or how many bytes of indentation `<<-` takes off each line.
  std::size_t mark = 0;
  std::string text;
  std::vector<std::string> names;  // A block's labels, or a loop's variables.
  std::vector<Node> parts;

  // The value of a block's or an object's entry. Null if there is none.
  const Node* find(std::string_view wanted) const;
  // Of an entry. Empty if it is computed.
  std::string key() const;
  // Of a string with no interpolation. Empty for anything else.
  std::string plain_text() const;
};

struct File {
  std::string path;  // As the user would spell it.
  std::string text;
  Node root;
  bool is_plain = false;
  std::vector<std::size_t> comments;  // Where each `#` and `//` starts, in order.
};

// The levels that a file may nest, which keeps recursion over its tree safe.
constexpr int kMaxDepth = 200;

// Both throw an Error that names the path and the line, and never quotes the text.
std::shared_ptr<const File> parse(std::string text, std::string path);
// What `templatefile` reads.
std::shared_ptr<const File> parse_template(std::string text, std::string path);
// Any text, as a template that fills in nothing.
std::shared_ptr<const File> plain_file(std::string text, std::string path);

bool is_identifier(std::string_view text);
// As it is written between quotes.
std::string escaped(std::string_view text);

}  // namespace snug::hcl
