#include "history/csv/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "base/csv.h"
#include "base/os/lines.h"
#include "base/text.h"
#include "base/time.h"
#include "history/csv/amounts.h"
#include "history/csv/header.h"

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

// Reads the timestamp cells of one file. "1.7e+09" or a bare date may be exact, or may be all that
// a spreadsheet left of a time. It is believed only when it lies among the file's exact times.
class TimeReader {
 public:
  // Unix milliseconds. Throws Error.
  std::int64_t read(std::string_view cell, const Place& place) {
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

  // Throws Error if a time is still in doubt at the end of the file.
  void finish() const {
    constexpr std::int64_t kSlackMs = kHour * 1000;
    for (const auto& rough : {first_rough_, last_rough_}) {
      if (rough &&
          (rough->ms + kSlackMs < first_exact_ms_ || rough->ms - kSlackMs > last_exact_ms_)) {
        throw time_error(rough->place, rough->cell,
                         "has been rounded, and the time of day is lost");
      }
    }
  }

 private:
  struct Rough {
    std::int64_t ms = 0;
    Place place;
    std::string cell;
  };

  std::int64_t first_exact_ms_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_exact_ms_ = std::numeric_limits<std::int64_t>::min();
  std::optional<Rough> first_rough_;
  std::optional<Rough> last_rough_;
};

constexpr int kMaxLinesInRow = 100;
constexpr int kMaxLinesBeforeHeader = 1000;
constexpr std::int64_t kMaxLinesWithoutRow = 2'000'000;  // A whole empty sheet is half of that.
constexpr std::size_t kMaxNameBytes = 512;

bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

class RowReader {
 public:
  RowReader(const std::string& path, const std::function<void(const UsageRow&)>& on_row)
      : path_(path), on_row_(on_row) {}

  void take(const Line& line) {
    if (line.place.line - last_row_line_ > kMaxLinesWithoutRow) {
      throw line.place.error("2 million lines have gone by without a row", "Remove them");
    }
    if (!has_header_) {
      take_before_header(line);
    } else if (open_row_.empty()) {
      place_ = line.place;
      if (!take_row(line.text, line.has_break)) open_row_ = line.text;
    } else {
      open_row_.append("\n").append(line.text);
      if (line.place.line - place_.line >= kMaxLinesInRow || open_row_.size() > kMaxRowBytes) {
        throw open_quote();
      }
      if (take_row(open_row_, line.has_break)) open_row_.clear();
    }
  }

  void finish(Warnings& warnings) const {
    if (!has_header_) throw search_.failure(path_);
    if (!open_row_.empty()) throw open_quote();
    if (last_row_line_ == 0) {
      if (stray_) throw Error(*stray_);
      throw Error(name_of_file(path_) + " has a header but no rows", "Export it again");
    }
    times_.finish();
    amounts_.finish(header_.delimiter);
    if (stray_) warnings.add(stray_->cause() + "; it was taken for a footer and left out.");
  }

 private:
  Error open_quote() const {
    return place_.error("a quote opens here and is not closed",
                        "Close it, or export the file again if it was cut");
  }

  // A quote may be a title's stray one, or hold a column's name that was wrapped over two lines.
  void take_before_header(const Line& line) {
    if (line.place.line > kMaxLinesBeforeHeader) throw search_.failure(path_);
    if (take_header(line.text, line.place)) {
      open_row_.clear();
      return;
    }
    const bool continues = !open_row_.empty();
    open_row_ += line.text;
    if ((continues && take_header(open_row_, line.place)) || open_row_.size() > kMaxRowBytes ||
        std::ranges::count(open_row_, '"') % 2 == 0) {
      open_row_.clear();
    }
  }

  bool take_header(std::string_view text, const Place& place) {
    const auto header = search_.read(text, place);
    if (!header) return false;
    header_ = *header;
    has_header_ = true;
    stray_.reset();
    return true;
  }

  std::string_view cell(UsageColumn column) const {
    const std::size_t position = header_.positions[column];
    return position < cells_.size() ? cells_[position] : std::string_view();
  }

  // False if the row goes on in the next line.
  bool take_row(std::string_view text, bool has_break) {
    if (text.starts_with('#') && header_.positions[kTime] == 0) {
      take_header(text, place_);
      return true;
    }
    if (!split_cells(text, header_.delimiter, cells_)) return false;
    if (!has_digit(cell(kTime)) || cell(kWorkload).empty()) {
      if (std::ranges::all_of(cells_, &std::string_view::empty)) return true;
      if (take_header(text, place_) || take_stray(text)) return true;
    }
    if (stray_) throw Error(*stray_);
    require_width(has_break);
    const UsageRow row{.ms = times_.read(cell(kTime), place_),
                       .ns = name(kNamespace),
                       .workload = name(kWorkload),
                       .pod = name(kPod),
                       .container = name(kContainer),
                       .cores = amounts_.read(cell(kCores), kCores, place_),
                       .bytes = amounts_.read(cell(kBytes), kBytes, place_)};
    if (!has_break) require_whole(row);
    last_pod_ = row.pod;
    last_container_ = row.container;
    last_bytes_ = row.bytes;
    last_row_line_ = place_.line;
    on_row_(row);
    return true;
  }

  // Words that name no container are a title if a header follows, and a footer if nothing does.
  bool take_stray(std::string_view text) {
    const bool starts_like_row = has_digit(cell(kTime).substr(0, 1));
    if (starts_like_row || !cell(kWorkload).empty() || !cell(kContainer).empty()) return false;
    if (!stray_) {
      stray_ = place_.error(fmt::format("'{}' is not a row of usage", excerpt(text, 40)),
                            "Remove the line");
    }
    return true;
  }

  void require_width(bool has_break) const {
    if (cells_.size() == header_.width) return;
    const bool too_few = cells_.size() <= std::ranges::max(header_.positions);
    const bool too_many = cells_.size() > header_.width &&
                          (header_.ends_in_delimiter ||
                           !std::all_of(cells_.begin() + header_.width, cells_.end(),
                                        [](std::string_view extra) { return extra.empty(); }));
    if (!too_few && !too_many) return;
    throw place_.error(
        fmt::format("the row has {} and the header {}", count_of(cells_.size(), "cell"),
                    header_.width),
        too_many    ? "Put quotes around a cell that holds the separator, such as a decimal comma"
        : has_break ? "Complete the row or remove it"
                    : "The file seems cut: export it again, or remove its last line");
  }

  // A cut inside the last cell leaves a valid row, with a tenth of the memory or less.
  void require_whole(const UsageRow& row) const {
    if (header_.positions[kBytes] + 1 == cells_.size() && row.pod == last_pod_ &&
        row.container == last_container_ && row.bytes >= 0 && row.bytes < last_bytes_ / 8) {
      throw place_.error(
          fmt::format("the file seems cut inside memory_bytes '{}'", excerpt(cell(kBytes), 40)),
          "Export it again, or end it with a line break if the row is whole");
    }
  }

  std::string_view name(UsageColumn column) const {
    const std::string_view text = cell(column);
    if (text.empty()) {
      throw place_.error(fmt::format("{} is empty", kColumnNames[column]),
                         "Fill it in on every row, or remove the row");
    }
    if (text.size() > kMaxNameBytes || contains(text, "\n")) {
      throw place_.error(
          fmt::format("{} '{}' {}", kColumnNames[column], excerpt(text, 40),
                      contains(text, "\n") ? "has a line break" : "is over 512 bytes long"),
          "Correct the name, and check the row's quotes");
    }
    return text;
  }

  const std::string& path_;
  const std::function<void(const UsageRow&)>& on_row_;
  HeaderSearch search_;
  Header header_;
  bool has_header_ = false;
  TimeReader times_;
  AmountReader amounts_;

  Place place_;           // Where the row begins.
  std::string open_row_;  // Its lines so far, while a quote is open.
  std::vector<std::string_view> cells_;
  std::optional<Error> stray_;

  std::int64_t last_row_line_ = 0;
  std::string last_pod_;
  std::string last_container_;
  double last_bytes_ = 0;
};

}  // namespace

void stream_rows(const std::string& path, Warnings& warnings,
                 const std::function<void(const UsageRow&)>& on_row) {
  RowReader reader(path, on_row);
  stream_lines(path, [&](const Line& line) { reader.take(line); });
  reader.finish(warnings);
}

}  // namespace snug
