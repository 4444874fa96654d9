// The one file that uses libxlsxwriter.

#include "report/workbook/sheet.h"

#include <fmt/format.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"

namespace snug {
namespace {

using Form = SheetCell::Form;
using Place = SheetCell::Place;

constexpr lxw_color_t kInk = 0x1f3a5f;
constexpr lxw_color_t kRule = 0xd9dee5;
constexpr lxw_color_t kShade = 0xeef2f7;
constexpr double kLineHeight = 13;
constexpr double kWidestPage = 260;  // In characters. Print would be too small past it.
constexpr double kTallestRow = 409;
constexpr std::uint8_t kA4 = 9;

void require(lxw_error result) {
  if (result == LXW_NO_ERROR) return;
  throw Error(fmt::format("cannot make the workbook: {}", lxw_strerror(result)),
              "Check the free space in TMPDIR, or choose another format");
}

const char* number_format(Form form) {
  // In the order of Form.
  constexpr const char* kFormats[] = {
      "General", "#,##0", "#,##0.0#", "#,##0.00", "+#,##0.00;-#,##0.00;0.00", "+0%;-0%;0%"};
  return kFormats[static_cast<int>(form)];
}

void set_tone(lxw_format* format, Tone tone) {
  static const std::map<Tone, lxw_color_t> kColours = {{Tone::kDim, 0x5f6b7a},
                                                       {Tone::kGood, 0x1a7f37},
                                                       {Tone::kCaution, 0x9a6700},
                                                       {Tone::kDanger, 0xb42318}};
  if (kColours.contains(tone)) format_set_font_color(format, kColours.at(tone));
  if (tone == Tone::kStrong || tone == Tone::kDanger) format_set_bold(format);
}

void set_place(lxw_format* format, Place place) {
  const bool is_heading = place == Place::kTitle || place == Place::kHeading;
  format_set_font_size(format, place == Place::kTitle ? 18 : is_heading ? 12 : 10);
  format_set_align(format, is_heading ? LXW_ALIGN_VERTICAL_BOTTOM : LXW_ALIGN_VERTICAL_TOP);
  if (!is_heading) format_set_text_wrap(format);
  if (place != Place::kBody && place != Place::kLine) format_set_bold(format);
  if (is_heading) format_set_font_color(format, kInk);
  if (place == Place::kTotal) format_set_bg_color(format, kShade);
  if (place == Place::kHeader) {
    format_set_bg_color(format, kInk);
    format_set_font_color(format, LXW_COLOR_WHITE);
  }
  if (place == Place::kBody) {
    format_set_bottom(format, LXW_BORDER_THIN);
    format_set_bottom_color(format, kRule);
  }
}

double width_between(const Sheet& sheet, std::size_t first, std::size_t end) {
  return std::accumulate(sheet.widths.begin() + first, sheet.widths.begin() + end, 0.0);
}

// The lines that a row's text takes once it is wrapped. LibreOffice 7.4 does not fit rows to their
// text, and Excel does not for merged cells.
double lines_of(const Sheet& sheet, std::size_t row) {
  double most = 1;
  for (std::size_t column = 0; column < sheet.rows[row].size(); ++column) {
    const SheetCell& cell = sheet.rows[row][column];
    if (cell.place == Place::kTitle) return 2;
    // Widths count digits, which are wider than the usual letter.
    const double room =
        width_between(sheet, column, cell.spans ? sheet.widths.size() : column + 1) * 1.2 - 3;
    double lines = 0;
    for (const std::string_view line : split(cell.text, '\n')) {
      lines += std::max(1.0, std::ceil(static_cast<double>(line.size()) / room));
    }
    most = std::max(most, lines);
  }
  // A list's header has three, and one for the filter's buttons.
  return row == 0 && sheet.listed_rows ? 4 : most;
}

class Book {
 public:
  Book(const std::string& path, std::string temporary_folder) {
    lxw_workbook_options options{.tmpdir = temporary_folder.data()};
    book_.reset(workbook_new_opt(path.c_str(), &options));
    if (!book_) require(LXW_ERROR_MEMORY_MALLOC_FAILED);
  }

  void add(const Sheet& sheet) {
    if (sheet.rows.size() > LXW_ROW_MAX) {
      throw Error(fmt::format("the sheet {} needs {} rows, and Excel has {}", sheet.name,
                              sheet.rows.size(), LXW_ROW_MAX),
                  "Narrow the run with -n, or use -o csv");
    }
    lxw_worksheet* page = workbook_add_worksheet(book_.get(), sheet.name.c_str());
    if (page == nullptr) require(LXW_ERROR_MEMORY_MALLOC_FAILED);
    lay_out(page, sheet);
    // A sort leaves heights behind, so a list's rows are alike as far as they can be.
    const std::size_t listed = sheet.listed_rows.value_or(0);
    double least = 1;
    for (std::size_t row = 1; row <= listed && least == 1; ++row) {
      least = std::min(lines_of(sheet, row), 2.0);
    }
    for (lxw_row_t row = 0; row < sheet.rows.size(); ++row) {
      if (const double lines = std::max(lines_of(sheet, row), row <= listed ? least : 1);
          lines > 1) {
        require(
            worksheet_set_row(page, row, std::min(lines * kLineHeight + 2, kTallestRow), nullptr));
      }
      for (std::size_t column = 0; column < sheet.rows[row].size(); ++column) {
        write(page, row, static_cast<lxw_col_t>(column), sheet);
      }
    }
  }

  void close(std::string title) {
    lxw_doc_properties properties{.title = title.data()};
    require(workbook_set_properties(book_.get(), &properties));
    require(workbook_close(book_.release()));
  }

 private:
  static void lay_out(lxw_worksheet* page, const Sheet& sheet) {
    const auto last_column = static_cast<lxw_col_t>(sheet.widths.size() - 1);
    for (lxw_col_t column = 0; column <= last_column; ++column) {
      require(worksheet_set_column(page, column, column, sheet.widths[column], nullptr));
    }
    worksheet_gridlines(page, LXW_HIDE_ALL_GRIDLINES);
    worksheet_set_paper(page, kA4);
    worksheet_set_margins(page, 0.4, 0.4, 0.5, 0.7);
    worksheet_fit_to_pages(page, 1, 0);
    require(worksheet_set_footer(page, "&L&A&RPage &P of &N"));
    if (!sheet.listed_rows) return;
    worksheet_set_landscape(page);
    worksheet_freeze_panes(page, 1, 1);
    require(worksheet_repeat_rows(page, 0, 0));
    require(worksheet_autofilter(page, 0, 0, *sheet.listed_rows, last_column));
    require(worksheet_repeat_columns(page, 0, 0));
    const std::size_t printed =
        sheet.printed_columns > 0 ? sheet.printed_columns : sheet.widths.size();
    require(worksheet_print_area(page, 0, 0, sheet.rows.size() - 1, printed - 1));
    worksheet_fit_to_pages(
        page, static_cast<std::uint16_t>(std::ceil(width_between(sheet, 0, printed) / kWidestPage)),
        0);
  }

  void write(lxw_worksheet* page, lxw_row_t row, lxw_col_t column, const Sheet& sheet) {
    const SheetCell& cell = sheet.rows[row][column];
    lxw_format* format = format_of(cell);
    if (cell.spans) {
      require(worksheet_merge_range(page, row, column, row, sheet.widths.size() - 1,
                                    cell.text.c_str(), format));
    } else if (!cell.number) {
      require(worksheet_write_string(page, row, column, cell.text.c_str(), format));
    } else if (cell.formula.empty()) {
      require(worksheet_write_number(page, row, column, *cell.number, format));
    } else {
      require(worksheet_write_formula_num(page, row, column, cell.formula.c_str(), format,
                                          *cell.number));
    }
  }

  lxw_format* format_of(const SheetCell& cell) {
    // Such text would become a formula as soon as someone edits the cell.
    const bool looks_like_formula = cell.text.find_first_of("=+-@") == 0;
    lxw_format*& format = formats_[{cell.form, cell.place, cell.tone, looks_like_formula}];
    if (format != nullptr) return format;
    format = workbook_add_format(book_.get());
    format_set_font_name(format, "Arial");
    format_set_num_format(format, looks_like_formula ? "@" : number_format(cell.form));
    format_set_align(format, cell.form == Form::kText ? LXW_ALIGN_LEFT : LXW_ALIGN_RIGHT);
    format_set_indent(format, 1);
    set_place(format, cell.place);
    set_tone(format, cell.tone);
    return format;
  }

  std::unique_ptr<lxw_workbook, decltype(&lxw_workbook_free)> book_{nullptr, lxw_workbook_free};
  std::map<std::tuple<Form, Place, Tone, bool>, lxw_format*> formats_;
};

// The library does not notice a failed write to its temporary files, and would pack what is left.
void require_room(const ScratchFolder& scratch, const std::vector<Sheet>& sheets) {
  constexpr std::size_t kMarkupOfFile = 65'536;
  constexpr std::size_t kMarkupOfCell = 64;
  std::size_t size = kMarkupOfFile;
  for (const Sheet& sheet : sheets) {
    for (const SheetRow& row : sheet.rows) {
      for (const SheetCell& cell : row) size += kMarkupOfCell + 2 * cell.text.size();
    }
  }
  std::remove(scratch.write("room", std::string(size, ' ')).c_str());
}

}  // namespace

std::string column_letters(std::size_t column) {
  char letters[LXW_MAX_COL_NAME_LENGTH];
  lxw_col_to_name(letters, static_cast<lxw_col_t>(column), 0);
  return letters;
}

std::string workbook_file(const std::string& title, std::vector<Sheet> sheets) {
  fit_texts(sheets);
  // Debian 12's version of the library can write only to a file.
  const ScratchFolder scratch;
  require_room(scratch, sheets);
  const std::string path = scratch.path() + "/book.xlsx";
  Book book(path, scratch.path());
  for (Sheet& sheet : sheets) book.add(std::exchange(sheet, {}));
  book.close(excerpt(title));
  return read_file(path);
}

}  // namespace snug
