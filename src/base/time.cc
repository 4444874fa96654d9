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

// Takes what fits a pattern of strptime off the front of `text`.
bool take_fields(const char*& text, const char* pattern, std::tm& parts) {
  const char* rest = strptime(text, pattern, &parts);
  if (rest != nullptr) text = rest;
  return rest != nullptr;
}

// strptime's own %z differs between systems.
std::optional<Seconds> parse_zone(std::string_view text) {
  if (is_one_of(text, {"", "Z", "z", "UTC"})) return 0;
  const char* rest = text.data() + 1;
  const char* pattern = text.size() == 3 ? "%H" : text.size() == 5 ? "%H%M" : "%H:%M";
  std::tm parts{};
  if (text.size() == 4 || !contains("+-", text.substr(0, 1)) ||
      !take_fields(rest, pattern, parts) || rest != text.data() + text.size()) {
    return std::nullopt;
  }
  return (text[0] == '-' ? -1 : 1) * (parts.tm_hour * kHour + parts.tm_min * kMinute);
}

// Every row of a usage file may come here, and a parser that reads a stream is ten times slower.
std::optional<double> parse_calendar_time(std::string_view text) {
  std::array<char, 64> terminated{};
  if (text.size() >= terminated.size()) return std::nullopt;
  text.copy(terminated.data(), text.size());
  const char* at = terminated.data();
  const char* const end = at + text.size();
  std::tm parts{};
  if (!take_fields(at, "%Y-%m-%d", parts)) return std::nullopt;
  const auto date = std::chrono::year(1900 + parts.tm_year) / (parts.tm_mon + 1) / parts.tm_mday;
  if (!date.ok()) return std::nullopt;
  const Seconds midnight = std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  if (at == end) return midnight;

  const char separator = *at++;
  if (!contains("Tt ", {&separator, 1}) || !take_fields(at, "%H:%M", parts)) return std::nullopt;
  if (at[-3] != ':') return std::nullopt;  // strptime takes "08:3" too, which was cut short.
  std::string_view rest(at, end);
  std::optional<double> second = 0;
  if (rest.starts_with(':')) {
    const std::size_t length = std::min(rest.find_first_not_of(kNumberCharacters, 1), rest.size());
    second = parse_number(rest.substr(1, length - 1));
    rest.remove_prefix(length);
  }
  const auto zone = parse_zone(trim_any_space(rest));
  if (!zone || !(second >= 0 && second < 61)) return std::nullopt;
  return midnight + parts.tm_hour * kHour + parts.tm_min * kMinute - *zone + *second;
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
