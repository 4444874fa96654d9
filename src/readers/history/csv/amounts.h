#pragma once

#include <map>
#include <string_view>

#include "history/csv/header.h"

namespace snug {

constexpr float kEmptyCell = -1;

// A number in the form that parse_number takes.
struct PlainNumber {
  std::string text;
  char decimal_mark = 0;   // The one that its spelling shows the file to use, if it shows any.
  char doubtful_mark = 0;  // The lone mark of "1,234", which `text` has as a decimal point.
};

// Takes out thousands separators and turns a decimal comma into a point. Nothing if the digits are
// grouped wrongly.
std::optional<PlainNumber> plain_number(std::string_view cell);

// Reads the CPU and memory cells of one file. "1,234" is read as the column suggests, since
// thousands of cores and fractions of a byte are both unlikely. The file's other numbers must then
// bear that out.
class AmountReader {
 public:
  // Cores or bytes, or kEmptyCell. Throws Error.
  double read(std::string_view cell, UsageColumn column, const Place& place);
  // Throws Error if a reading is still in doubt at the end of the file.
  void finish(char delimiter) const;

 private:
  std::optional<double> read_with_marks(std::string_view cell, UsageColumn column,
                                        const Place& place);

  bool saw_decimal_point_ = false;
  bool saw_decimal_comma_ = false;
  std::map<std::pair<UsageColumn, char>, std::pair<Place, std::string>> first_doubts_;
};

}  // namespace snug
