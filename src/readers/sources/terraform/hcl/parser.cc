#include "sources/terraform/hcl/parser.h"

#include <algorithm>
#include <utility>

namespace snug::hcl {
namespace {

struct Operator {
  std::string_view sign;
  std::size_t rank;  // A higher one binds first.
};
constexpr Operator kOperators[] = {{"||", 0}, {"&&", 1}, {"==", 2}, {"!=", 2}, {"<=", 3},
                                   {">=", 3}, {"<", 3},  {">", 3},  {"+", 4},  {"-", 4},
                                   {"*", 5},  {"/", 5},  {"%", 5}};

// A node that starts with `first`.
Node around(Kind kind, Node first, std::string text = "") {
  Node made{.kind = kind, .line = first.line, .begin = first.begin, .text = std::move(text)};
  made.parts.push_back(std::move(first));
  return made;
}

std::shared_ptr<const File> parsed_by(Node (Parser::*read)(), std::string text, std::string path) {
  auto file = std::make_shared<File>(File{std::move(path), std::move(text)});
  Parser parser(*file);
  file->root = (parser.*read)();
  return file;
}

}  // namespace

Parser::Level::Level(Parser& parser, bool lines_count)
    : parser_(parser), deepest_(parser.deepest_), lines_count_(parser.lines_count_) {
  parser.deepest_ = parser.depth_++;
  parser.lines_count_ = lines_count;
  parser.deepen();
}

Parser::Level::~Level() {
  --parser_.depth_;
  parser_.deepest_ = std::max(parser_.deepest_, deepest_);
  parser_.lines_count_ = lines_count_;
}

void Parser::deepen() {
  if (++deepest_ > kMaxDepth) fail("this is nested too deeply");
}

Node Parser::whole_file() {
  Node root = start(Kind::kBlock);
  read_body(root);
  if (!at_end()) fail("this '}' closes nothing");
  root.end = at_;
  return root;
}

Node Parser::whole_template() {
  Node root = start(Kind::kHeredoc);
  Template open;
  if (!read_parts(root, open).empty()) fail("this directive closes nothing");
  root.end = at_;
  return root;
}

void Parser::read_body(Node& block) {
  const Level inside(*this, true);
  for (skip_lines(); !at_end() && !sees("}"); skip_lines()) {
    block.parts.push_back(block_or_entry());
    skip();
    if (!at_end() && !sees("\n") && !sees("}")) fail("the line should end here");
  }
}

Node Parser::block_or_entry() {
  Node made = start(Kind::kName);
  made.text = name();
  made.end = at_;
  if (take("=")) return entry_from(std::move(made));
  made.kind = Kind::kBlock;
  for (skip(); !sees("{"); skip()) {
    if (!sees("\"") && word().empty()) fail("'=' or '{' is missing");
    made.names.push_back(sees("\"") ? quoted().plain_text() : name());
  }
  made.mark = at_++;
  read_body(made);
  if (at_end()) fail_at(made.mark, "this block has no end");
  made.end = ++at_;
  return made;
}

// Its `=` has been taken.
Node Parser::entry_from(Node key) {
  Node made = around(Kind::kEntry, std::move(key));
  made.mark = at_ - 1;
  made.parts.push_back(expression());
  made.end = at_;
  return made;
}

Node Parser::expression() {
  Node condition = operation(0);
  if (!take("?")) return condition;
  const Level inside(*this, lines_count_);
  Node made = around(Kind::kChoice, std::move(condition));
  made.parts.push_back(expression());
  expect(":");
  made.parts.push_back(expression());
  made.end = at_;
  return made;
}

// Takes the operators of this rank and above.
Node Parser::operation(std::size_t rank) {
  const Level level(*this, lines_count_);
  skip();
  Node left = start(Kind::kOperator);
  if (sees("-") || sees("!")) {
    left.text = text_[at_++];
    left.parts.push_back(operation(std::size(kOperators)));
    left.end = at_;
  } else {
    left = traversal(term(), false);
  }
  for (;;) {
    const std::size_t before = at_;
    skip();
    const auto* found =
        std::ranges::find_if(kOperators, [&](const Operator& one) { return sees(one.sign); });
    if (found == std::end(kOperators) || found->rank < rank) {
      at_ = before;
      return left;
    }
    deepen();
    at_ += found->sign.size();
    left = around(Kind::kOperator, std::move(left), std::string(found->sign));
    left.parts.push_back(operation(found->rank + 1));
    left.end = at_;
  }
}

// The older splat, `.*`, reaches only as far as the members that follow it.
Node Parser::traversal(Node base, bool only_members) {
  for (;; base.end = at_) {
    const std::size_t before = at_;
    skip();
    const bool is_member = sees(".") && !sees("...");
    if (!is_member && (only_members || !sees("["))) {
      at_ = before;
      return base;
    }
    deepen();
    ++at_;
    if (take("*")) {
      if (!is_member) expect("]");
      const Level inside(*this, lines_count_);
      base = around(Kind::kSplat, std::move(base));
      base.parts.push_back(traversal(start(Kind::kItem), is_member));
    } else if (!is_member) {
      const Level inside(*this, false);
      base = around(Kind::kIndex, std::move(base));
      base.parts.push_back(expression());
      expect("]");
    } else if (number_size() > 0) {
      Node index = start(Kind::kNumber);
      index.text = rest().substr(0, rest().find_first_not_of("0123456789"));
      index.end = at_ += index.text.size();
      base = around(Kind::kIndex, std::move(base));
      base.parts.push_back(std::move(index));
    } else {
      base = around(Kind::kMember, std::move(base), name());
    }
  }
}

Node Parser::term() {
  if (sees("\"")) return quoted();
  if (sees("<<")) return heredoc();
  if (sees("[")) return tuple();
  if (sees("{")) return object();
  if (!word().empty()) return name_or_call();
  Node made = start(Kind::kNumber);
  if (take("(")) {
    const Level inside(*this, false);
    made.kind = Kind::kParens;
    made.parts.push_back(expression());
    expect(")");
  } else {
    made.text = rest().substr(0, number_size());
    if (made.text.empty()) fail("a value is missing");
    at_ += made.text.size();
  }
  made.end = at_;
  return made;
}

Node Parser::name_or_call() {
  Node made = start(Kind::kName);
  made.text = name();
  while (take("::")) made.text += "::" + name();
  if (take("(")) {
    const Level inside(*this, false);
    made.kind = Kind::kCall;
    while (!take(")")) {
      Node argument = expression();
      if (take("...")) {
        argument = around(Kind::kSpread, std::move(argument));
        argument.end = at_;
      }
      made.parts.push_back(std::move(argument));
      if (take(",")) continue;
      expect(")");
      break;
    }
  } else if (made.text == "true" || made.text == "false" || made.text == "null") {
    made.kind = Kind::kKeyword;
  }
  made.end = at_;
  return made;
}

Node Parser::tuple() {
  const Level inside(*this, false);
  Node made = start(Kind::kTuple);
  ++at_;
  if (take_word("for")) return loop(std::move(made), "]");
  while (!take("]")) {
    made.parts.push_back(expression());
    if (take(",")) continue;
    expect("]");
    break;
  }
  made.end = at_;
  return made;
}

Node Parser::object() {
  const Level inside(*this, true);
  Node made = start(Kind::kObject);
  made.mark = at_++;
  skip_lines();
  if (take_word("for")) return loop(std::move(made), "}");
  for (; !take("}"); skip_lines()) {
    if (at_end()) fail_at(made.begin, "this object has no end");
    Node key = expression();
    if (key.kind == Kind::kKeyword) key.kind = Kind::kName;
    if (!take(":")) expect("=");
    made.parts.push_back(entry_from(std::move(key)));
    skip();
    if (!take(",") && !sees("\n") && !sees("}")) fail("a comma or a new line is missing");
  }
  made.end = at_;
  return made;
}

void Parser::read_loop_head(Node& made) {
  made.names.push_back(name());
  if (take(",")) made.names.push_back(name());
  if (!take_word("in")) fail("'in' is missing");
  made.parts.push_back(expression());
}

Node Parser::loop(Node made, std::string_view closer) {
  const Level inside(*this, false);
  const bool has_keys = closer == "}";
  made.kind = Kind::kFor;
  made.text = has_keys ? "{" : "[";
  read_loop_head(made);
  expect(":");
  made.parts.push_back(has_keys ? expression() : start(Kind::kNothing));
  if (has_keys) expect("=>");
  made.parts.push_back(expression());
  if (has_keys && take("...")) made.text = "...";
  made.parts.push_back(take_word("if") ? expression() : start(Kind::kNothing));
  expect(closer);
  made.end = at_;
  return made;
}

std::shared_ptr<const File> parse(std::string text, std::string path) {
  return parsed_by(&Parser::whole_file, std::move(text), std::move(path));
}

std::shared_ptr<const File> parse_template(std::string text, std::string path) {
  return parsed_by(&Parser::whole_template, std::move(text), std::move(path));
}

std::shared_ptr<const File> plain_file(std::string text, std::string path) {
  Node root{.kind = Kind::kHeredoc, .line = 1, .end = text.size()};
  for (std::size_t begin = 0; begin < text.size(); begin = root.parts.back().end) {
    const std::size_t end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    root.parts.push_back({.kind = Kind::kText,
                          .line = static_cast<int>(root.parts.size()) + 1,
                          .begin = begin,
                          .end = end,
                          .text = text.substr(begin, end - begin)});
  }
  return std::make_shared<File>(File{std::move(path), std::move(text), std::move(root), true});
}

}  // namespace snug::hcl
