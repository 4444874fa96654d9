#include "history/csv/times.h"

#include <fmt/format.h>
#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "history/csv/amounts.h"

namespace snug {
namespace {

constexpr std::string_view kDigits = "0123456789";

struct Reading {
  std::optional<std::int64_t> ms;
  bool rough = false;
  const char* fault = "is not a time";
};

// Unix time in seconds, or in thousandths, millionths or billionths of them.
Reading read_count(std::string_view text, double count) {
  // Days since 1900, for the years 1982 to 2119.
  if (count > 30'000 && count < 80'000 && count != static_cast<int>(count)) {
    return {.fault = "is a spreadsheet's day number"};
  }
  // As milliseconds these precede 2001, so they are more likely a date such as 202603010830.
  if (count < 0 || (count >= 1e11 && count < 1e12) || count >= 1e19) return {};
  const double ms = count >= 1e18 ? count / 1e6 : count >= 1e15 ? count / 1e3 : 0;
  // Eight digits of a present-day time reach down to 100 seconds.
  const std::size_t exponent = std::min(text.find('e'), text.find('E'));
  return {parse_time_ms(ms > 0 ? fmt::format("{:.0f}", ms) : text),
          exponent < std::string_view("1.2345678").size()};
}

// Spreadsheets also write 2026/3/1 8:30:00,5, and Go adds the zone's name after its offset.
std::string as_rfc3339(std::string_view cell) {
  std::string text(cell);
  const auto day_end = std::ranges::find_if(text, [](char c) { return c == ' ' || c == ':'; });
  std::replace_if(
      text.begin(), day_end, [](char c) { return c == '/' || c == '.'; }, '-');
  std::ranges::replace(text, ',', '.');
  if (text.ends_with(" +0000 UTC")) text.resize(text.size() - 4);
  return text;
}

Reading read_any(std::string_view cell) {
  // Whole seconds are the common case, and much quicker to parse as an integer.
  if (cell.size() == 10 && cell[0] == '1') {
    if (const auto seconds = parse_integer(cell)) return {*seconds * 1000};
  }
  if (const auto count = parse_number(cell)) return read_count(cell, *count);
  if (const auto ms = parse_time_ms(cell)) return {ms, !contains(cell, ":")};
  if (const auto plain = plain_number(cell); plain && plain->doubtful_mark == 0) {
    if (const auto count = parse_number(plain->text)) return read_count(plain->text, *count);
  }
  const std::size_t digits = cell.find_first_not_of(kDigits);
  if (digits == 4) return {parse_time_ms(as_rfc3339(cell)), !contains(cell, ":")};
  if ((digits == 1 || digits == 2) && contains("-/.", cell.substr(digits, 1))) {
    return {.fault = "does not start with the year, so day and month could be mistaken"};
  }
  return {};
}

Error time_error(const Place& place, std::string_view cell, std::string_view fault) {
  return place.error(fmt::format("timestamp '{}' {}", excerpt(cell, 40), fault),
                     "Export times in full, as Unix seconds or like 2026-03-01T08:30:00Z");
}

}  // namespace

std::int64_t TimeReader::read(std::string_view cell, const Place& place) {
  const Reading reading = read_any(cell);
  if (!reading.ms) throw time_error(place, cell, reading.fault);
  const std::int64_t ms = *reading.ms;
  if (reading.rough) {
    if (!first_rough_ || ms < first_rough_->ms) first_rough_ = {ms, place, std::string(cell)};
    if (!last_rough_ || ms > last_rough_->ms) last_rough_ = {ms, place, std::string(cell)};
  } else {
    first_exact_ms_ = std::min(first_exact_ms_, ms);
    last_exact_ms_ = std::max(last_exact_ms_, ms);
  }
  return ms;
}

void TimeReader::finish() const {
  constexpr std::int64_t kSlackMs = kHour * 1000;
  for (const auto& rough : {first_rough_, last_rough_}) {
    if (rough &&
        (rough->ms + kSlackMs < first_exact_ms_ || rough->ms - kSlackMs > last_exact_ms_)) {
      throw time_error(rough->place, rough->cell, "has been rounded, and the time of day is lost");
    }
  }
}

}  // namespace snug
