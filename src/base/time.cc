#include "base/time.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <ctime>

#include "base/text.h"

namespace snug {
namespace {

constexpr double kYear2200 = 7'258'118'400;
constexpr std::string_view kNumberCharacters = "0123456789.";

// Takes `digits` digits off the front of `text`, after one of `separators` if any are given.
std::optional<int> take_field(std::string_view& text, std::string_view separators,
                              std::size_t digits) {
  const std::size_t skip = separators.empty() ? 0 : 1;
  if (text.size() < skip + digits || !is_digits(text.substr(skip, digits))) return std::nullopt;
  if (skip == 1 && !contains(separators, text.substr(0, 1))) return std::nullopt;
  const auto value = static_cast<int>(*parse_integer(text.substr(skip, digits)));
  text.remove_prefix(skip + digits);
  return value;
}

std::optional<Seconds> parse_zone(std::string_view text) {
  text = trim(text);
  if (is_one_of(text, {"", "Z", "z", "UTC"})) return 0;
  const int sign = text.front() == '-' ? -1 : 1;
  const auto hours = take_field(text, "+-", 2);
  const auto minutes = text.empty() ? 0 : take_field(text, text.starts_with(':') ? ":" : "", 2);
  if (!hours || !minutes || *hours > 23 || *minutes > 59 || !text.empty()) return std::nullopt;
  return sign * (*hours * kHour + *minutes * kMinute);
}

std::optional<double> parse_calendar_time(std::string_view text) {
  const auto year = take_field(text, "", 4);
  const auto month = take_field(text, "-", 2);
  const auto day = take_field(text, "-", 2);
  if (!year || !month || !day) return std::nullopt;
  const auto date = std::chrono::year(*year) / *month / *day;
  if (!date.ok()) return std::nullopt;
  const Seconds midnight = std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  if (text.empty()) return midnight;

  const auto hour = take_field(text, "Tt ", 2);
  const auto minute = take_field(text, ":", 2);
  std::optional<double> second = 0;
  if (text.starts_with(':')) {
    const auto number = text.substr(1, text.find_first_not_of(kNumberCharacters, 1) - 1);
    second = parse_number(number);
    text.remove_prefix(1 + number.size());
  }
  const auto zone = parse_zone(text);
  if (!hour || !minute || !second || !zone) return std::nullopt;
  if (*hour > 23 || *minute > 59 || *second >= 61) return std::nullopt;
  return midnight + *hour * kHour + *minute * kMinute - *zone + *second;
}

std::string format_utc(Timestamp time, const char* pattern) {
  const std::time_t seconds = time;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

}  // namespace

std::optional<std::int64_t> parse_time_ms(std::string_view text) {
  auto seconds = parse_number(text);
  // As seconds this is past the year 5000, and as milliseconds past 1973.
  if (seconds && *seconds >= 1e11) *seconds /= 1000;
  if (!seconds) seconds = parse_calendar_time(text);
  if (!seconds || *seconds < 0 || *seconds > kYear2200) return std::nullopt;
  return std::llround(*seconds * 1000);
}

std::optional<Timestamp> parse_time(std::string_view text) {
  const auto milliseconds = parse_time_ms(text);
  if (!milliseconds) return std::nullopt;
  return *milliseconds / 1000;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  constexpr std::string_view kUnits = "smhdw";
  constexpr std::array<Seconds, 5> kLengths = {1, kMinute, kHour, kDay, 7 * kDay};
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const auto unit_at = text.find_first_not_of(kNumberCharacters);
    if (unit_at == std::string_view::npos) return std::nullopt;
    const auto number = parse_number(text.substr(0, unit_at));
    const auto unit = kUnits.find(text[unit_at]);
    if (!number || unit == std::string_view::npos) return std::nullopt;
    total += *number * kLengths.at(unit);
    text.remove_prefix(unit_at + 1);
  }
  if (total > kYear2200) return std::nullopt;
  return std::llround(total);
}

std::string format_rfc3339(Timestamp time) { return format_utc(time, "%Y-%m-%dT%H:%M:%SZ"); }

std::string format_time(Timestamp time) { return format_utc(time, "%Y-%m-%d %H:%M UTC"); }

std::string format_duration(Seconds length) {
  if (length < 2 * kHour) return count_of(length / kMinute, "minute");
  // Hours round down, so that just under a threshold never reads as the threshold itself.
  if (length < 2 * kDay) return fmt::format("{:g} hours", std::floor(length * 10.0 / kHour) / 10);
  return fmt::format("{:g} days", std::round(length * 10.0 / kDay) / 10);
}

}  // namespace snug
