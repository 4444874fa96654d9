#include "base/os/lines.h"

#include <algorithm>

namespace snug {
namespace {

constexpr auto kNoBreak = std::string_view::npos;

void require_text(const std::string& path, std::string_view start) {
  if (start.starts_with("PK\3\4") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error(name_of_file(path) + " is a workbook or a zip archive, not CSV",
                "Save the sheet as CSV, or unpack the archive");
  }
  if (start.substr(0, 256).find('\0') != kNoBreak) {
    throw Error(name_of_file(path) + " is not a text file",
                "Save it as CSV in UTF-8, plain or gzipped");
  }
}

class LineSplitter {
 public:
  LineSplitter(const std::string& path, const std::function<void(const Line&)>& on_line)
      : on_line_(on_line), place_{path, 1} {}

  void take(std::string_view piece) {
    // Most files have only one of the two breaks, so the other is looked for once a piece.
    std::size_t cr = piece.find('\r');
    std::size_t lf = piece.find('\n');
    std::size_t from = 0;
    for (std::size_t at = std::min(cr, lf); at != kNoBreak; at = std::min(cr, lf)) {
      const bool ends_crlf = after_cr_ && at == lf && at == from && pending_.empty();
      if (!ends_crlf) end_line(piece.substr(from, at - from), true);
      from = at + 1;
      after_cr_ = at == cr;
      (after_cr_ ? cr : lf) = piece.find(piece[at], from);
    }
    pending_ += piece.substr(from);
    require_short(pending_);
  }

  void finish() {
    if (!pending_.empty()) end_line("", false);
  }

 private:
  void require_short(std::string_view text) const {
    if (text.size() <= kMaxRowBytes) return;
    throw place_.error("the line is longer than 1 MiB", "Give a CSV file with one row a line");
  }

  void end_line(std::string_view text, bool has_break) {
    if (!pending_.empty()) text = pending_ += text;
    require_short(text);
    if (!is_utf8(text)) {
      throw place_.error("the text is not UTF-8",
                         "Save the file as UTF-8, which a spreadsheet calls \"CSV UTF-8\"");
    }
    // Files that were joined end to end each bring their own mark.
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    on_line_({text, place_, has_break});
    pending_.clear();
    ++place_.line;
  }

  const std::function<void(const Line&)>& on_line_;
  Place place_;
  std::string pending_;
  bool after_cr_ = false;
};

}  // namespace

void stream_lines(const std::string& path, const std::function<void(const Line&)>& on_line) {
  LineSplitter splitter(path, on_line);
  bool first = true;
  stream_text(path, [&](std::string_view piece) {
    if (first) require_text(path, piece);
    first = false;
    splitter.take(piece);
  });
  splitter.finish();
}

}  // namespace snug
