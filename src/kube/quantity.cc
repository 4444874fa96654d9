#include "kube/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace snug {
namespace {

struct Scale {
  int tens = 0;
  int twos = 0;
};

std::optional<Scale> parse_suffix(std::string_view suffix) {
  constexpr std::string_view kBinary = "KMGTPE";
  constexpr std::string_view kDecimal = "num kMGTPE";
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 2 && suffix[1] == 'i' && contains(kBinary, suffix.substr(0, 1))) {
    return Scale{.twos = 10 * static_cast<int>(kBinary.find(suffix[0]) + 1)};
  }
  if (suffix.size() == 1 && suffix != " " && contains(kDecimal, suffix)) {
    return Scale{.tens = 3 * static_cast<int>(kDecimal.find(suffix[0])) - 9};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(1);
  const bool negative = suffix.starts_with('-');
  if (negative || suffix.starts_with('+')) suffix.remove_prefix(1);
  const auto exponent = is_digits(suffix) ? parse_integer(suffix) : std::nullopt;
  if (!exponent) return std::nullopt;
  const int tens = static_cast<int>(std::min<std::int64_t>(*exponent, 1000));
  return Scale{.tens = negative ? -tens : tens};
}

// Long multiplication on the digits keeps the result exact at any length.
void multiply_by_1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

std::optional<std::int64_t> parse_scaled(std::string_view text, int tens) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto is_of_number = [](char c) { return (c >= '0' && c <= '9') || c == '.'; };
  const std::string_view number(text.begin(), std::ranges::find_if_not(text, is_of_number));
  const auto scale = parse_suffix(text.substr(number.size()));
  std::string digits(number);
  if (const auto point = number.find('.'); point != std::string_view::npos) {
    digits.erase(point, 1);
    tens -= static_cast<int>(digits.size() - point);
  }
  if (!scale || !is_digits(digits)) return std::nullopt;

  for (int twos = 0; twos < scale->twos; twos += 10) multiply_by_1024(digits);
  const int length = static_cast<int>(digits.size());
  const int whole_digits = length + tens + scale->tens;
  std::int64_t value = 0;
  for (int i = 0; i < whole_digits && value < kMaxAmount; ++i) {
    value = value * 10 + (i < length ? digits[i] - '0' : 0);
  }
  if (digits.find_first_not_of('0', std::max(whole_digits, 0)) != std::string::npos) ++value;
  value = std::min(value, kMaxAmount);
  return negative ? -value : value;
}

std::string without_trailing_zeros(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  while (decimals > 0 && text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::optional<std::int64_t> parse_thousandths(std::string_view text) {
  return parse_scaled(text, 3);
}

std::optional<std::int64_t> parse_units(std::string_view text) { return parse_scaled(text, 0); }

std::string cpu_quantity(Millicores cpu) {
  return cpu % kCore == 0 ? std::to_string(cpu / kCore) : fmt::format("{}m", cpu);
}

std::string memory_quantity(Bytes memory) {
  constexpr std::array<std::pair<Bytes, std::string_view>, 6> kUnits{
      {{kGi, "Gi"}, {kMi, "Mi"}, {1'000'000'000, "G"}, {1'000'000, "M"}, {kKi, "Ki"}, {1000, "k"}}};
  for (const auto& [size, suffix] : kUnits) {
    if (memory != 0 && memory % size == 0) return fmt::format("{}{}", memory / size, suffix);
  }
  return std::to_string(memory);
}

std::string format_cpu(double millicores) {
  const double size = std::abs(millicores);
  if (size == 0) return "0";
  if (size < 10) return without_trailing_zeros(millicores, 1) + "m";
  const bool is_odd = size < 10 * kCore && std::llround(size) % 10 != 0;
  if (size < kCore || is_odd) return fmt::format("{:.0f}m", millicores);
  return without_trailing_zeros(millicores / kCore, size < 100 * kCore ? 2 : 0);
}

std::string format_memory(double bytes) {
  const double size = std::abs(bytes);
  if (size < kKi) return fmt::format("{:.0f}", bytes);
  if (size < kMi) return fmt::format("{:.0f}Ki", bytes / kKi);
  const bool is_odd = size < 10 * kGi && std::llround(size) % (kGi / 2) != 0;
  if (size < kGi || is_odd) return fmt::format("{:.0f}Mi", bytes / kMi);
  return without_trailing_zeros(bytes / kGi, size < 1000 * kGi ? 1 : 0) + "Gi";
}

}  // namespace snug
