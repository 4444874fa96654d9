#include "history/csv/amounts.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/quantity.h"

namespace snug {
namespace {

constexpr double kMaxCores = 100'000;

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

// Whether the mark at `at` could part thousands, as in "1.234" but not "0.234" or "1.23".
bool could_group(std::string_view text, std::size_t at) {
  return at >= 1 && at <= 3 && text.size() == at + 4 && text[0] != '0' &&
         is_digits(text.substr(0, at)) && is_digits(text.substr(at + 1));
}

// "1,234,567", or the Indian "12,34,567", without its separators.
std::optional<std::string> ungrouped(std::string_view whole, char separator) {
  auto groups = split(whole, separator);
  std::erase_if(groups, [&](std::string_view group) { return separator == ' ' && group.empty(); });
  if (groups.size() < 2 || groups.back().size() != 3 || whole[0] == '0') return std::nullopt;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!is_digits(groups[i]) || groups[i].size() > 3) return std::nullopt;
    if (i > 0 && groups[i].size() < 2) return std::nullopt;
  }
  return join(groups, "");
}

}  // namespace

std::optional<PlainNumber> plain_number(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  std::string text;
  while (!cell.empty()) {
    // Between thousands, the Swiss write a curly apostrophe and the French a no-break space.
    const std::string_view next = take_character(cell).bytes;
    text += next == "’" ? "'" : next == "\u00A0" || next == "\u202F" ? " " : next;
  }
  std::size_t mark_at = text.find_last_of(".,");
  if (mark_at != std::string_view::npos && text.find(text[mark_at]) != mark_at)
    mark_at = std::string_view::npos;
  PlainNumber made{.text = text.substr(0, mark_at)};
  if (const auto at = made.text.find_first_of(".,' _"); at != std::string_view::npos) {
    const char separator = made.text[at];
    if (separator == '.' || separator == ',') made.decimal_mark = other_mark(separator);
    const auto digits = ungrouped(made.text, separator);
    if (!digits) return std::nullopt;
    made.text = *digits;
  }
  if (mark_at != std::string_view::npos) {
    (could_group(text, mark_at) ? made.doubtful_mark : made.decimal_mark) = text[mark_at];
    made.text += "." + text.substr(mark_at + 1);
  }
  return made;
}

double AmountReader::read(std::string_view cell, UsageColumn column, const Place& place) {
  if (cell.empty()) return kEmptyCell;
  std::optional<double> value = parse_number(cell);
  const std::size_t point = cell.find('.');
  const bool doubtful = point != std::string_view::npos && could_group(cell, point);
  if (!value || (doubtful && column == kBytes)) {
    value = read_with_marks(cell, column, place);
  } else if (point != std::string_view::npos && !doubtful) {
    saw_decimal_point_ = true;
  }
  if (value && *value >= 0 && *value <= (column == kCores ? kMaxCores : kMaxAmount)) return *value;

  const char* fault = !value ? "not a number" : *value < 0 ? "negative" : "too large to be true";
  throw place.error(fmt::format("{} '{}' is {}", kColumnNames[column], excerpt(cell, 40), fault),
                    fmt::format("Write {}, or leave the cell empty for no data",
                                column == kCores ? "cores, such as 0.25" : "a count of bytes"));
}

std::optional<double> AmountReader::read_with_marks(std::string_view cell, UsageColumn column,
                                                    const Place& place) {
  auto number = plain_number(cell);
  if (!number) return std::nullopt;
  saw_decimal_point_ = saw_decimal_point_ || number->decimal_mark == '.';
  saw_decimal_comma_ = saw_decimal_comma_ || number->decimal_mark == ',';
  if (number->doubtful_mark != 0) {
    first_doubts_.try_emplace({column, number->doubtful_mark}, place, cell);
    if (column == kBytes) std::erase(number->text, '.');
  }
  return parse_number(number->text);
}

void AmountReader::finish(char delimiter) const {
  // Spreadsheets part cells with semicolons where the comma is the decimal mark.
  const bool comma = saw_decimal_comma_ || (delimiter == ';' && !saw_decimal_point_);
  for (const auto& [kind, first] : first_doubts_) {
    const auto [column, mark] = kind;
    const auto& [place, cell] = first;
    const bool borne_out = column == kCores ? comma
                           : mark == '.'    ? comma && !saw_decimal_point_
                                            : saw_decimal_point_ && !comma;
    if (borne_out) continue;
    throw place.error(
        fmt::format("in {} '{}', the '{}' could mark decimals or thousands", kColumnNames[column],
                    cell, mark),
        "Save the file without thousands separators, with a decimal point and in whole bytes");
  }
}

}  // namespace snug
