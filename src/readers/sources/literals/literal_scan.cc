#include "sources/literals/literal_scan.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace snug {
namespace {

constexpr auto kNowhere = std::string_view::npos;
// A longer line is data, such as a dashboard.
constexpr std::size_t kLongestScannedLine = 4000;
// As in a parameter, whose name is on the line before its value.
constexpr int kLinesOfAHint = 2;

bool is_literal_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_quote(char letter) { return letter == '"' || letter == '\'' || letter == '`'; }

bool speaks_of_resources(std::string_view text) {
  const std::string words = lower(text);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"cpu", "mem", "core", "request", "limit", "resource",
                                              "utiliz", "target"},
      [&](std::string_view word) { return contains(words, word); });
}

std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool starts_word = at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t';
    if (quote == 0 && starts_word && (line[at] == '#' || line.substr(at).starts_with("//")))
      return line.substr(0, at);
    if (is_quote(line[at]) && (quote == 0 || quote == line[at]))
      quote = quote == 0 ? line[at] : '\0';
  }
  return line;
}

// The key that the text ends with, before its `:` or `=`, and where that starts with any quote.
std::pair<std::string_view, std::size_t> key_before(std::string_view text) {
  std::size_t end = text.find_last_not_of(" \t") + 1;
  const bool is_quoted = end > 0 && is_quote(text[end - 1]);
  if (is_quoted) --end;
  std::size_t begin = end;
  while (begin > 0 &&
         (is_literal_letter(text[begin - 1]) || text[begin - 1] == '.' || text[begin - 1] == '-'))
    --begin;
  const bool opens = is_quoted && begin > 0 && is_quote(text[begin - 1]);
  return {text.substr(begin, end - begin), opens ? begin - 1 : begin};
}

// Of `limits:`, `limits: {`, `limits = {`, `limits+: {` or `limits {`.
std::string key_of_header(std::string_view text) {
  return std::string(key_before(text.substr(0, text.find_last_not_of(" \t\r{(:=+") + 1)).first);
}

// Where a value ends that starts the text: at a comma or a bracket that closes what holds it.
std::size_t value_end(std::string_view text) {
  int depth = 0;
  char quote = 0;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char letter = text[at];
    if (is_quote(letter) && (quote == 0 || quote == letter)) quote = quote == 0 ? letter : '\0';
    if (quote != 0) continue;
    if (contains("{[(", {&letter, 1})) ++depth;
    if (contains("}])", {&letter, 1})) --depth;
    if (depth < 0 || (depth == 0 && (letter == ',' || letter == ';'))) break;
  }
  return depth > 0 ? 0 : text.substr(0, at).find_last_not_of(" \t\r") + 1;
}

// The last `{` or `(` that the text leaves open.
std::size_t open_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == '}' || text[at] == ')') ++depth;
    if (text[at] == '{' || text[at] == '(') --depth;
    if (depth < 0) return at;
  }
  return kNowhere;
}

class LiteralScanner {
 public:
  ScannedText scan(std::string_view text) {
    for (const std::string_view whole : split(text, '\n')) {
      const std::string_view line =
          whole.size() > kLongestScannedLine ? "" : without_comment(whole);
      const std::string_view words = trim(line);
      // A template's own lines stand at any indentation.
      const bool is_action =
          words.starts_with("{{") || words.starts_with("{%") || words.starts_with("%{");
      const std::size_t indent = line.find_first_not_of(" \t");
      if (!words.empty() && !is_action) {
        while (!headers_.empty() && headers_.back().indent >= indent) headers_.pop_back();
      }
      hint_ = speaks_of_resources(line) ? kLinesOfAHint + 1 : hint_ - 1;
      const std::size_t first = found_.literals.size();
      add_literals(line);
      if (hint_ > kLinesOfAHint) add_entries(line, first);
      if (!words.empty() && !is_action) headers_.push_back({indent, start_, line});
      start_ += whole.size() + 1;
    }
    return std::move(found_);
  }

 private:
  struct Header {
    std::size_t indent = 0;
    std::size_t start = 0;
    std::string_view line;
  };

  void add_literals(std::string_view line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      const bool is_fraction = line[at] == '.' && at + 1 < line.size() && is_digit(line[at + 1]);
      if (!is_digit(line[at]) && !is_fraction) continue;
      const std::string_view before = line.substr(0, at);
      const std::size_t digits = std::min(line.find_first_not_of("0123456789.", at), line.size());
      std::size_t end = digits;
      while (end < line.size() && is_literal_letter(line[end])) ++end;
      Literal one{start_ + at, std::string(line.substr(at, digits - at)),
                  std::string(line.substr(digits, end - digits))};
      at = end;
      one.is_default = contains(before, "${") && (before.ends_with(":-") || before.ends_with('='));
      const char last = before.empty() ? ' ' : before.back();
      const char next = end < line.size() ? line[end] : ' ';
      if (is_literal_letter(last) || (contains("-./", {&last, 1}) && !one.is_default) ||
          contains("-/%:", {&next, 1}) || !parse_number(one.number) ||
          !is_one_of(one.suffix, {"", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"})) {
        continue;
      }
      one.is_quoted = is_quote(last) && (next == last || next == '\\');
      one.is_hinted = hint_ > 0 || !one.suffix.empty() ||
                      (!headers_.empty() && speaks_of_resources(headers_.back().line));
      found_.literals.push_back(std::move(one));
    }
  }

  void add_entries(std::string_view line, std::size_t first_literal) {
    for (std::size_t sign = line.find_first_of(":="); sign != kNowhere;
         sign = line.find_first_of(":=", sign + 1)) {
      const auto [key, begin] = key_before(line.substr(0, sign));
      const std::size_t value = line.find_first_not_of(" \t", sign + 1);
      if (value == kNowhere || !speaks_of_resources(key) || contains("=-", line.substr(value, 1)) ||
          line.substr(0, begin).ends_with("${"))
        continue;
      const std::size_t end = value + value_end(line.substr(value));
      const bool is_map = line[value] == '{' && !line.substr(value).starts_with("{{");
      if (end == value || is_map) continue;
      LiteralEntry entry{start_ + begin, start_ + value, start_ + end, std::string(key)};
      entry.has_own_line =
          trim(line.substr(0, begin)).empty() && is_one_of(trim(line.substr(end)), {"", ",", ";"});
      if (const std::size_t open = open_bracket(line.substr(0, begin)); open != kNowhere) {
        entry.parent = key_of_header(line.substr(0, open));
      } else if (!headers_.empty()) {
        entry.parent = key_of_header(headers_.back().line);
        if (entry.has_own_line) entry.parent_line = headers_.back().start;
      }
      for (std::size_t at = first_literal; at < found_.literals.size(); ++at) {
        const Literal& one = found_.literals[at];
        const std::size_t quotes = one.is_quoted ? 1 : 0;
        if (one.begin - quotes == entry.value_begin && one.end() + quotes == entry.end)
          entry.literal = at;
      }
      found_.entries.push_back(std::move(entry));
    }
  }

  ScannedText found_;
  std::vector<Header> headers_;  // The lines that the one at hand is indented under.
  std::size_t start_ = 0;        // Of the line at hand.
  int hint_ = 0;
};

}  // namespace

bool LiteralEntry::is_limit_of(Resource which) const {
  const std::string own = lower(key);
  const std::string above = lower(parent);
  const std::string_view word = which == Resource::kCpu ? "cpu" : "mem";
  return !contains(own, "request") && (contains(own, word) || contains(own, "limit")) &&
         contains(own + above, word) && contains(own + above, "limit") &&
         !contains(own, which == Resource::kCpu ? "mem" : "cpu");
}

ScannedText scan_literals(std::string_view text) { return LiteralScanner().scan(text); }

}  // namespace snug
