#include <charconv>
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

constexpr std::string_view kTrue[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                      "on",   "On",   "ON",   "y",   "Y"};
constexpr std::string_view kFalse[] = {"false", "False", "FALSE", "no", "No", "NO",
                                       "off",   "Off",   "OFF",   "n",  "N"};

// 0x1F, 0o17, 017 and 0b11, with or without a sign.
std::optional<std::int64_t> parse_prefixed_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 2 || text[0] != '0') return std::nullopt;
  const int base = text[1] == 'x' ? 16 : text[1] == 'b' ? 2 : 8;
  text.remove_prefix(base != 8 || text[1] == 'o' ? 2 : 1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size() || value < 0) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace

Doc resolve_plain_scalar(std::string_view text) {
  if (text.empty()) return {};
  if (const char first = text[0];
      (first < '0' || first > '9') && first != '+' && first != '-' && first != '.') {
    // Most scalars are keys and names, which these two tests settle.
    if (text.size() > 5 || !contains("~nNtTyYoOfF", text.substr(0, 1))) return text;
    if (is_one_of(text, {"~", "null", "Null", "NULL"})) return {};
    return has(kTrue, text) ? Doc(true) : has(kFalse, text) ? Doc(false) : Doc(text);
  }

  std::string digits(text);
  std::erase(digits, '_');
  if (const auto integer = parse_prefixed_integer(digits)) return *integer;
  return parse_number(digits) ? Doc(Doc::Type::kNumber, digits) : Doc(text);
}

}  // namespace snug
