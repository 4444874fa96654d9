#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snug {

using Seconds = std::int64_t;
using Timestamp = std::int64_t;  // Unix seconds.

constexpr Seconds kMinute = 60;
constexpr Seconds kHour = 60 * kMinute;
constexpr Seconds kDay = 24 * kHour;

// Both ends are included.
struct Window {
  Timestamp start = 0;
  Timestamp end = 0;
};

// Unix milliseconds from RFC 3339 (UTC when it has no zone), Unix seconds or Unix milliseconds.
// Times outside 1970 to 2200 are refused.
std::optional<std::int64_t> parse_time_ms(std::string_view text);
std::optional<Timestamp> parse_time(std::string_view text);

// "90s", "36h", "1.5d", "1w2d".
std::optional<Seconds> parse_duration(std::string_view text);

std::string format_rfc3339(Timestamp time);   // 2026-03-01T08:30:00Z
std::string format_time(Timestamp time);      // 2026-03-01 08:30 UTC
std::string format_duration(Seconds length);  // 45 minutes, 5.5 hours, 7 days

}  // namespace snug
