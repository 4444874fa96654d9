#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snug {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
// Its letters and digits in lower case, by which "cpu_cores" and "CPU cores" are one name.
std::string letters_of(std::string_view name);
std::vector<std::string_view> split(std::string_view text, char separator);

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string joined;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) joined += separator;
    joined += part;
    first = false;
  }
  return joined;
}

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return has(choices, text);
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Both take the whole text or nothing. `parse_number` refuses NaN and infinity.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
// Takes a number, NaN or infinity off the front.
std::optional<double> take_number(std::string_view& text);

std::string encode_base64(std::string_view bytes);
std::optional<std::string> decode_base64(std::string_view text);

// A checksum that stays the same across builds. 0 for no text.
std::uint32_t fingerprint(std::string_view text);

// The likeliest intended name, if any is close.
std::optional<std::string> closest(std::string_view typed, const std::vector<std::string>& names);

// The next step after a wrong name: "Did you mean 'x'? Choose from a, b, x".
std::string choose_from(std::string_view typed, const std::vector<std::string>& names);

// "1 pod", "2 pods".
std::string count_of(std::int64_t count, std::string_view noun);

bool is_utf8(std::string_view bytes);

// One character of UTF-8, or one byte that is part of none.
struct Character {
  std::string_view bytes;
  std::int32_t code = -1;  // Negative for such a byte.

  // False for what would steer a terminal, too.
  bool is_printable() const;
  // In a terminal's columns.
  std::size_t width() const;
};
// Takes the first one off a text that is not empty.
Character take_character(std::string_view& text);

// Replaces control characters and broken UTF-8, so that foreign text cannot steer a terminal.
std::string printable(std::string_view text);

// Foreign text as one short printable line, for use inside a message.
std::string excerpt(std::string_view text, std::size_t max_length = 200);

// An environment variable, empty when unset.
std::string environment(const char* name);

// For messages: "standard input" for "-".
std::string name_of_file(std::string_view path);

// As `trim`, and also takes the no-break spaces that web pages and spreadsheets write.
std::string_view trim_any_space(std::string_view text);

}  // namespace snug
