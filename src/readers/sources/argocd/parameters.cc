#include "sources/argocd/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"

namespace snug {
namespace {

void flatten_into(Doc& flat, const Doc& value, const std::string& prefix) {
  int index = 0;
  for (const Doc& child : value) {
    const std::string key = prefix + (value.is_map() ? child.key() : std::to_string(index++));
    if (child.is_map() || child.is_list()) {
      flatten_into(flat, child, key + ".");
    } else {
      flat.set(key, child.is_null() ? "<nil>" : as_go_prints(child));
    }
  }
}

}  // namespace

Doc open_map() { return Doc::map({{kOtherKeys, kOtherKeys}}); }

bool is_open(const Doc& value) {
  return contains(value.text(), "{{") || std::ranges::any_of(value, is_open);
}

std::string as_go_prints(const Doc& scalar) {
  const auto number = scalar.type() == Doc::Type::kNumber ? scalar.number() : std::nullopt;
  if (!number) return scalar.text();
  if (std::abs(*number) < 1e6) return fmt::format("{}", *number);
  for (int digits = 0;; ++digits) {
    std::string text = fmt::format("{:.{}e}", *number, digits);
    if (digits == 16 || parse_number(text) == number) return text;
  }
}

Doc flattened(const Doc& parameters) {
  Doc flat = Doc::map();
  flatten_into(flat, parameters, "");
  return flat;
}

Doc laid_over(Doc lower, const Doc& upper) {
  if (!lower.is_map() || !upper.is_map()) return upper;
  for (const Doc& entry : upper) lower.set(entry.key(), laid_over(lower[entry.key()], entry));
  return lower;
}

std::string normalized_name(std::string_view name) {
  constexpr std::size_t kLongestName = 253;
  std::string plain;
  while (!name.empty() && plain.size() < kLongestName) {
    const std::int32_t code = take_character(name).code;
    const bool stays = code > 0 && code < 128 && (std::isalnum(code) != 0 || code == '.');
    plain += stays ? static_cast<char>(std::tolower(code)) : '-';
  }
  plain.erase(plain.find_last_not_of("-.") + 1);
  return plain.erase(0, plain.find_first_not_of("-."));
}

}  // namespace snug
