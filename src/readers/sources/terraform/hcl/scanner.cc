#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "sources/terraform/hcl/parser.h"

namespace snug::hcl {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// Any character beyond ASCII passes for a letter.
bool is_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
         (byte & 0x80) != 0;
}

std::string_view identifier_at(std::string_view text) {
  if (text.empty() || !is_letter(text.front())) return {};
  const auto is_part = [](char byte) { return is_letter(byte) || is_digit(byte) || byte == '-'; };
  return text.substr(0, std::ranges::find_if_not(text, is_part) - text.begin());
}

}  // namespace

Scanner::Scanner(File& file) : text_(file.text), file_(file), line_starts_{0} {
  for (std::size_t place = 0; place < text_.size(); ++place) {
    if (text_[place] == '\n') line_starts_.push_back(place + 1);
  }
  if (sees("\xEF\xBB\xBF")) at_ = 3;
}

void Scanner::skip() {
  while (!at_end()) {
    const char byte = text_[at_];
    if (byte == ' ' || byte == '\t' || byte == '\r' || (byte == '\n' && !lines_count_)) {
      ++at_;
    } else if (byte == '#' || (byte == '/' && sees("//"))) {
      if (file_.comments.empty() || file_.comments.back() < at_) file_.comments.push_back(at_);
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (byte == '/' && sees("/*")) {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) fail("this comment has no end");
      at_ = end + 2;
    } else {
      return;
    }
  }
}

void Scanner::skip_lines() {
  for (skip(); sees("\n"); skip()) ++at_;
}

bool Scanner::take(std::string_view sign) {
  const std::size_t before = at_;
  skip();
  const bool is_there = sees(sign);
  at_ = is_there ? at_ + sign.size() : before;
  return is_there;
}

bool Scanner::take_word(std::string_view wanted) {
  const std::size_t before = at_;
  skip();
  const bool is_there = word() == wanted;
  at_ = is_there ? at_ + wanted.size() : before;
  return is_there;
}

void Scanner::expect(std::string_view sign) {
  skip();
  if (!take(sign)) fail(fmt::format("'{}' is missing", sign));
}

std::string_view Scanner::word() const { return identifier_at(rest()); }

std::string Scanner::name() {
  skip();
  const std::string_view found = word();
  if (found.empty()) fail("a name is missing");
  at_ += found.size();
  return std::string(found);
}

std::size_t Scanner::number_size() const {
  const std::string_view text = rest();
  const auto is_digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  std::size_t size = 0;
  const auto take_digits = [&](std::string_view lead) {
    if (!text.substr(size).starts_with(lead) || !is_digit_at(size + lead.size())) return false;
    for (size += lead.size(); is_digit_at(size);) ++size;
    return true;
  };
  if (!take_digits("")) return 0;
  take_digits(".");
  for (const std::string_view lead : {"e", "E", "e+", "E+", "e-", "E-"}) {
    if (take_digits(lead)) break;
  }
  return size;
}

Node Scanner::start(Kind kind) const {
  return {.kind = kind, .line = line_at(at_), .begin = at_, .end = at_};
}

int Scanner::line_at(std::size_t place) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, place) - line_starts_.begin());
}

void Scanner::fail_at(std::size_t place, const std::string& what) const {
  throw Error(fmt::format("{}:{}: {}", file_.path, line_at(place), what),
              "Mend it: 'terraform validate' says more");
}

const Node* Node::find(std::string_view wanted) const {
  for (const Node& part : parts) {
    if (part.kind == Kind::kEntry && part.key() == wanted) return &part.parts[1];
  }
  return nullptr;
}

std::string Node::key() const {
  return parts[0].kind == Kind::kName ? parts[0].text : parts[0].plain_text();
}

std::string Node::plain_text() const {
  std::string joined;
  if (kind != Kind::kQuoted) return joined;
  for (const Node& part : parts) {
    if (part.kind != Kind::kText) return "";
    joined += part.text;
  }
  return joined;
}

bool is_identifier(std::string_view text) { return !text.empty() && identifier_at(text) == text; }

std::string escaped(std::string_view text) {
  std::string made;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"' || byte == '\\') made += '\\';
    if ((byte == '$' || byte == '%') && text.substr(at + 1).starts_with('{')) made += byte;
    if (byte == '\n') {
      made += "\\n";
    } else if (byte >= 0 && byte < ' ') {
      made += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      made += byte;
    }
  }
  return made;
}

}  // namespace snug::hcl
