#include <yaml.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/text/edit_buffer.h"

namespace snug {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

std::string copy(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// libyaml counts characters, not bytes, and refuses JSON's surrogate escapes. In this copy every
// byte is a character, and no escape is a surrogate.
std::string masked(std::string_view text) {
  std::string mask(text);
  for (std::size_t at = 0; at < mask.size(); ++at) {
    if (static_cast<unsigned char>(mask[at]) >= 0x7F) mask[at] = 'x';
    if (at >= 2 && mask[at - 2] == '\\' && mask[at - 1] == 'u' &&
        contains("dD", text.substr(at, 1))) {
      mask[at] = '0';
    }
  }
  return mask;
}

// libyaml takes these for line breaks or skips them, which the rest of the editor does not.
std::size_t count_odd_breaks(std::string_view text) {
  std::size_t count = 0;
  for (const std::string_view odd : {"\r", "\u0085", "\u2028", "\u2029", "\uFEFF"}) {
    for (auto at = text.find(odd); at != std::string_view::npos; at = text.find(odd, at + 1)) {
      if (!text.substr(at).starts_with("\r\n")) ++count;
    }
  }
  return count;
}

std::size_t count_quoted_odd_breaks(std::string_view text, const Syntax& node) {
  const bool is_quoted =
      node.style == Syntax::Style::kSingle || node.style == Syntax::Style::kDouble;
  std::size_t count =
      is_quoted ? count_odd_breaks(text.substr(node.content, node.end - node.content)) : 0;
  for (const Syntax& child : node.children) count += count_quoted_odd_breaks(text, child);
  return count;
}

class SyntaxReader {
 public:
  explicit SyntaxReader(std::string_view text) : text_(text), mask_(masked(text)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(mask_.data()),
                                 mask_.size());
  }
  ~SyntaxReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  SyntaxReader(const SyntaxReader&) = delete;
  SyntaxReader& operator=(const SyntaxReader&) = delete;

  std::optional<Syntax> read() {
    while (advance() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      advance();
      Syntax root = read_node(0);
      if (root.begin == root.end) continue;
      if (count_odd_breaks(text_) == count_quoted_odd_breaks(text_, root)) return root;
      throw Error("it has a byte-order mark or an unusual line break inside", "Remove that");
    }
    return std::nullopt;
  }

 private:
  static Error unreadable() {
    return {"its layout is one that snug cannot follow", "Make the change by hand"};
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw unreadable();
    return event_.type;
  }

  Syntax start_node(Syntax::Kind kind, const yaml_char_t* anchor, const yaml_char_t* tag) const {
    Syntax node{.kind = kind, .anchor = copy(anchor)};
    node.begin = node.content = node.properties_end = event_.start_mark.index;
    node.end = event_.end_mark.index;
    for (int left = (anchor != nullptr ? 1 : 0) + (tag != nullptr ? 1 : 0); left > 0; --left) {
      node.properties_end = text_[node.content] == '&' ? node.content + 1 + node.anchor.size()
                                                       : text_.find_first_of(kBlanks, node.content);
      node.content = std::min(skip_blanks(text_, node.properties_end), node.end);
    }
    return node;
  }

  Syntax read_node(int depth) {
    if (depth > kMaxDocDepth) throw unreadable();
    if (event_.type == YAML_SCALAR_EVENT) return read_scalar();
    if (event_.type == YAML_ALIAS_EVENT) {
      Syntax alias = start_node(Syntax::Kind::kAlias, nullptr, nullptr);
      alias.anchor = copy(event_.data.alias.anchor);
      return alias;
    }
    const bool is_map = event_.type == YAML_MAPPING_START_EVENT;
    const auto& map = event_.data.mapping_start;
    const auto& list = event_.data.sequence_start;
    Syntax node = is_map ? start_node(Syntax::Kind::kMap, map.anchor, map.tag)
                         : start_node(Syntax::Kind::kList, list.anchor, list.tag);
    const bool flows =
        is_map ? map.style == YAML_FLOW_MAPPING_STYLE : list.style == YAML_FLOW_SEQUENCE_STYLE;
    node.style = flows ? Syntax::Style::kFlow : Syntax::Style::kBlock;
    while (advance() != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      node.children.push_back(read_node(depth + 1));
    }
    // A block's end mark lies past the comments that follow it, and `[a: b]` has no brace.
    const bool is_closed = flows && event_.end_mark.index > event_.start_mark.index;
    node.end = is_closed ? event_.end_mark.index : node.children.back().end;
    return node;
  }

  Syntax read_scalar() const {
    const auto& scalar = event_.data.scalar;
    Syntax node = start_node(Syntax::Kind::kScalar, scalar.anchor, scalar.tag);
    node.style = static_cast<Syntax::Style>(scalar.style - YAML_PLAIN_SCALAR_STYLE);
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view written = text_.substr(node.content, node.end - node.content);
    if (node.is_block_scalar()) {
      node.end = node.content + block_scalar_size(written);
    } else if (mask_.compare(node.content, written.size(), written) != 0) {
      node.text = node.style == Syntax::Style::kPlain
                      ? std::string(written)
                      : parse_yaml("{\"\": " + std::string(written) + "}", "a text")[""].text();
    }
    return node;
  }

  // Empty lines at its end are part of it only if the header keeps them.
  static std::size_t block_scalar_size(std::string_view written) {
    const bool keeps = contains(written.substr(0, written.find_first_of(kBlanks)), "+");
    const std::size_t last = keeps ? written.rfind('\n') : written.find_last_not_of(kBlanks);
    const std::size_t end = std::min(written.find('\n', last), written.size());
    return written[end - 1] == '\r' ? end - 1 : end;
  }

  std::string_view text_;
  std::string mask_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

std::optional<Syntax> read_syntax(std::string_view text) { return SyntaxReader(text).read(); }

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  at = text.find_first_not_of(kBlanks, at);
  while (at != std::string_view::npos && text[at] == '#') {
    at = text.find_first_not_of(kBlanks, text.find('\n', at));
  }
  return std::min(at, text.size());
}

}  // namespace snug
