// Quoted strings, heredocs and template files.

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "sources/terraform/hcl/parser.h"

namespace snug::hcl {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

std::string utf8_of(std::uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string made{static_cast<char>((0xFF80 >> more) | (code >> (6 * more)))};
  for (int left = more - 1; left >= 0; --left) {
    made += static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3F));
  }
  return made;
}

bool is_escape(const Node& run) { return run.text.size() != run.end - run.begin; }

void drop_front(Node& run, std::size_t count) {
  if (is_escape(run)) return;
  count = std::min(count, run.text.size());
  run.text.erase(0, count);
  run.begin += count;
}

// For `${~`. As in Terraform, it reaches no further than the run before it.
void trim_last(Node& parent) {
  if (parent.parts.empty()) return;
  Node& run = parent.parts.back();
  if (run.kind != Kind::kText || is_escape(run)) return;
  run.text.erase(run.text.find_last_not_of(kSpaces) + 1);
  run.end = run.begin + run.text.size();
}

// Visits what stands first on each line: a run, or else an interpolation or a directive.
void for_each_line_start(Node& body, bool& is_first, const std::function<void(Node&)>& visit) {
  for (Node& part : body.parts) {
    if (is_first) visit(part);
    is_first = part.kind == Kind::kText && part.text.ends_with('\n');
    if (part.kind != Kind::kIf && part.kind != Kind::kEach) continue;
    for (std::size_t at = 1; at < part.parts.size(); ++at) {
      for_each_line_start(part.parts[at], is_first, visit);
      Node closer;
      if (std::exchange(is_first, false)) visit(closer);
    }
  }
}

// What `<<-` does. Blank lines do not count.
void take_off_indentation(Node& heredoc) {
  const auto is_blank = [](const Node& run) {
    return run.text.ends_with('\n') && run.text.find_first_not_of(kSpaces) == std::string::npos;
  };
  std::size_t least = std::string::npos;
  bool is_first = true;
  for_each_line_start(heredoc, is_first, [&](const Node& part) {
    if (part.kind != Kind::kText) {
      least = 0;
    } else if (!is_blank(part)) {
      least = std::min({least, part.text.size(), part.text.find_first_not_of(" \t")});
    }
  });
  if (least == std::string::npos) return;
  heredoc.mark = least;
  is_first = true;
  for_each_line_start(heredoc, is_first, [&](Node& part) {
    if (part.kind == Kind::kText && !is_blank(part)) drop_front(part, least);
  });
}

}  // namespace

Node Parser::quoted() {
  Node made = start(Kind::kQuoted);
  ++at_;
  Template open{.is_quoted = true};
  if (!read_parts(made, open).empty()) fail("this directive closes nothing");
  if (!sees("\"")) fail_at(made.begin, "this string has no end");
  made.end = ++at_;
  return made;
}

Node Parser::heredoc() {
  Node made = start(Kind::kHeredoc);
  const bool is_indented = sees("<<-");
  at_ += is_indented ? 3 : 2;
  Template open{.marker = word()};
  at_ += open.marker.size();
  if (sees("\r")) ++at_;
  if (open.marker.empty() || !sees("\n")) fail("a heredoc starts with a name and a new line");
  ++at_;
  if (!read_parts(made, open).empty()) fail("this directive closes nothing");
  if (at_end()) fail_at(made.begin, "this heredoc has no end");
  made.end = at_ = text_.find(open.marker, at_) + open.marker.size();
  if (is_indented) take_off_indentation(made);
  return made;
}

bool Parser::ends(const Template& open) const {
  if (at_end()) return true;
  if (open.is_quoted) return sees("\"") || sees("\n");
  if (open.marker.empty() || text_[at_ - 1] != '\n') return false;
  std::string_view line = rest().substr(0, rest().find('\n'));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(kSpaces)));
  return line.substr(0, line.find_last_not_of(kSpaces) + 1) == open.marker;
}

std::string Parser::read_parts(Node& into, Template& open) {
  const Level inside(*this, false);
  while (!ends(open)) {
    const bool trims = std::exchange(open.trims_next, false);
    const bool is_directive = sees("%{");
    if (!is_directive && !sees("${")) {
      Node& run = into.parts.emplace_back(text_run(open));
      if (trims) drop_front(run, run.text.find_first_not_of(kSpaces));
      continue;
    }
    at_ += 2;
    if (sees("~")) {
      ++at_;
      trim_last(into);
    }
    if (!is_directive) {
      into.parts.push_back(expression());
      close_sequence(open);
      continue;
    }
    std::string keyword = name();
    if (keyword != "if" && keyword != "for") {
      close_sequence(open);
      return keyword;
    }
    into.parts.push_back(directive(keyword, open));
  }
  return "";
}

void Parser::close_sequence(Template& open) {
  open.trims_next = take("~");
  expect("}");
}

Node Parser::directive(const std::string& keyword, Template& open) {
  Node made = start(keyword == "if" ? Kind::kIf : Kind::kEach);
  if (made.kind == Kind::kIf) {
    made.parts.push_back(expression());
  } else {
    read_loop_head(made);
  }
  close_sequence(open);
  const auto read_body_part = [&] {
    Node body = start(open.is_quoted ? Kind::kQuoted : Kind::kHeredoc);
    std::string closer = read_parts(body, open);
    body.end = at_;
    made.parts.push_back(std::move(body));
    return closer;
  };
  std::string closer = read_body_part();
  if (closer == "else" && made.kind == Kind::kIf) closer = read_body_part();
  if (closer != "end" + keyword) fail_at(made.begin, "this directive has no end" + keyword);
  made.end = at_;
  return made;
}

Node Parser::text_run(const Template& open) {
  if (open.is_quoted && sees("\\")) return escape();
  Node run = start(Kind::kText);
  if (sees("$${") || sees("%%{")) {
    run.text = rest().substr(1, 2);
    run.end = at_ += 3;
    return run;
  }
  const auto is_boundary = [&] {
    const char byte = text_[at_];
    if (open.is_quoted && (byte == '\\' || byte == '"' || byte == '\n')) return true;
    return (byte == '$' || byte == '%') && (sees("${") || sees("%{") || sees("$${") || sees("%%{"));
  };
  while (text_[at_++] != '\n' && !at_end() && !is_boundary()) {
  }
  run.end = at_;
  run.text = text_.substr(run.begin, at_ - run.begin);
  return run;
}

Node Parser::escape() {
  constexpr std::string_view kLetters = "nrt\"\\";
  constexpr std::string_view kMeanings = "\n\r\t\"\\";
  Node run = start(Kind::kText);
  const std::size_t digits = sees("\\u") ? 4 : sees("\\U") ? 8 : 0;
  if (rest().size() < 2 + digits) fail("this string has no end");
  if (digits > 0) {
    std::uint32_t code = 0;
    const char* first = text_.data() + at_ + 2;
    if (std::from_chars(first, first + digits, code, 16).ptr != first + digits || code > 0x10FFFF) {
      fail("this escape is no character");
    }
    run.text = utf8_of(code);
  } else {
    const std::size_t found = kLetters.find(text_[at_ + 1]);
    if (found == std::string_view::npos) fail("a backslash in a string must be doubled");
    run.text = kMeanings[found];
  }
  run.end = at_ += 2 + digits;
  return run;
}

}  // namespace snug::hcl
