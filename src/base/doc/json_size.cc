#include "base/doc/json_size.h"

#include "base/limits.h"

namespace snug {
namespace {

// Each value takes two bytes or more, so a shorter text is within the limit.
constexpr std::size_t kLeastHugeBytes = 20'000'000;

// The string that opens at `at`, which moves to its closing quote.
std::string_view take_string(std::string_view text, std::size_t& at) {
  const std::size_t start = at + 1;
  for (at = start; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return text.substr(start, at - start);
}

}  // namespace

void refuse_huge_json(std::string_view text, const std::string& source, int first_line,
                      std::string_view streamed_key) {
  if (text.size() < kLeastHugeBytes) return;
  DocLimits limits(source);
  int line = first_line;
  std::int64_t depth = 0;
  bool in_items = false;
  bool value_is_due = true;
  std::string_view last_string;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') ++line;
    if (static_cast<unsigned char>(c) <= ' ') continue;
    const bool opens = c == '[' || c == '{';
    const bool closes = c == ']' || c == '}';
    if (value_is_due && !closes) limits.count_value(line);
    value_is_due = opens || c == ',';
    if (c == '"') last_string = take_string(text, at);
    if (opens && ++depth == 2) {
      in_items = c == '[' && !streamed_key.empty() && last_string == streamed_key;
    }
    if (in_items && depth == 2 && (c == ',' || closes)) limits.start_document();
    if (closes) --depth;
  }
}

}  // namespace snug
