#include "base/text.h"

#include <fast_float/fast_float.h>
#include <openssl/evp.h>
#include <utf8proc.h>
#include <zlib.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "base/some_of.h"

namespace snug {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

std::string letters_of(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return letters;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = without_plus(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Apple's standard library has no from_chars for a double.
std::optional<double> take_number(std::string_view& text) {
  text = without_plus(text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  const auto number = take_number(text);
  return number && text.empty() && std::isfinite(*number) ? number : std::nullopt;
}

std::uint32_t fingerprint(std::string_view text) { return crc32_z(0, bytes_of(text), text.size()); }

std::string encode_base64(std::string_view bytes) {
  std::string encoded((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()), bytes_of(bytes),
                  static_cast<int>(bytes.size()));
  return encoded;
}

std::optional<std::string> decode_base64(std::string_view text) {
  // The library takes whole groups of four letters, on one line.
  std::string letters(text);
  std::erase_if(letters, [](unsigned char c) { return c == '=' || std::isspace(c) != 0; });
  const std::size_t size = letters.size() * 3 / 4;
  letters.resize(letters.size() / 4 * 4 + 4, 'A');
  std::string decoded(letters.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()), bytes_of(letters),
                      static_cast<int>(letters.size())) < 0) {
    return std::nullopt;
  }
  return decoded.substr(0, size);
}

std::optional<std::string> closest(std::string_view typed, const std::vector<std::string>& names) {
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(2, typed.size() / 3) + 1;
  for (const auto& name : names) {
    const std::size_t distance = edit_distance(lower(typed), lower(name));
    if (distance < best_distance && distance < name.size()) {
      best = name;
      best_distance = distance;
    }
  }
  return best;
}

std::string choose_from(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 12;
  const auto guess = closest(typed, names);
  return (guess ? "Did you mean '" + *guess + "'? " : "") + "Choose from " +
         some_of(names, kMostListed);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

bool Character::is_printable() const {
  // These end the line, or turn the rest of it around.
  const bool steers = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !steers;
}

std::size_t Character::width() const { return code < 0x80 ? 1 : utf8proc_charwidth(code); }

Character take_character(std::string_view& text) {
  Character taken;
  const auto length = utf8proc_iterate(bytes_of(text), std::ssize(text), &taken.code);
  taken.bytes = text.substr(0, length > 0 ? length : 1);
  text.remove_prefix(taken.bytes.size());
  return taken;
}

std::string printable(std::string_view text) {
  // Nearly all text is plain ASCII, and every word of a table passes through here.
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  std::string clean;
  while (!text.empty()) {
    const Character next = take_character(text);
    if (next.is_printable()) {
      clean += next.bytes;
    } else {
      clean.append(next.bytes.size(), trim(next.bytes).empty() ? ' ' : '?');
    }
  }
  return clean;
}

std::string excerpt(std::string_view text, std::size_t max_length) {
  text = trim(text);
  return printable(text.substr(0, max_length)) + (text.size() > max_length ? "..." : "");
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string name_of_file(std::string_view path) {
  return path == "-" ? "standard input" : printable(path);
}

std::string_view trim_any_space(std::string_view text) {
  for (std::size_t before = 0; (text = trim(text)).size() != before;) {
    // Every cell of a usage file comes here, and nearly all are ASCII.
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    before = text.size();
    for (const std::string_view space : {"\u00A0", "\u202F"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace snug
