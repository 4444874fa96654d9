#include "report/terminal/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace snug {
namespace {

constexpr int kRows = 8;
constexpr int kSteps = 8;  // Of height within a row.
constexpr std::size_t kAxisColumn = 8;
constexpr std::size_t kWidest = 100;
constexpr std::size_t kFewestColumns = 10;
constexpr double kMostHeadroom = 2.5;  // Times the highest usage.

struct Glyphs {
  std::array<std::string_view, kSteps> bars;
  std::string_view behind, solid, dashed, axis, tick, off_scale, corner, mark;
};

constexpr Glyphs kUnicode{
    {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, "░", "─", "╌", "│", "┤", "↑", "└", "▲"};
constexpr Glyphs kAscii{
    {"_", "_", "_", "=", "=", "#", "#", "#"}, ":", "-", ".", "|", "+", "^", "+", "X"};

class Plot {
 public:
  Plot(const Chart& chart, const Terminal& terminal, TerminalWriter& writer)
      : chart_(chart),
        glyphs_(terminal.unicode ? kUnicode : kAscii),
        pen_(writer),
        lines_(chart.lines) {
    const std::size_t width = terminal.width == 0 ? kWidest : std::min(terminal.width, kWidest);
    // The same for every chart, so that times line up down the page.
    constexpr std::size_t kMargins = kAxisColumn + 22;
    columns_ = std::max(width, kMargins + kFewestColumns) - kMargins;
    for (const Chart::Series& series : chart.series) heights_.push_back(highest_by_column(series));
    choose_scale();
  }

  void draw() {
    draw_title();
    for (const Chart::Line& line : off_scale_) {
      draw_axis("", glyphs_.off_scale);
      for (std::size_t column = 0; column < columns_; ++column) draw_stroke(line);
      draw_label(line);
      pen_.end_line();
    }
    const auto labels = label_rows();
    for (int row = kRows - 1; row >= 0; --row) {
      const bool ticked = row == kRows - 1 || row == kRows / 2 - 1;
      draw_axis(ticked ? format_amount(chart_.resource, top_ * (row + 1) / kRows) : "",
                ticked ? glyphs_.tick : glyphs_.axis);
      for (std::size_t column = 0; column < columns_; ++column) draw_cell(row, column);
      if (labels[row] != nullptr) draw_label(*labels[row]);
      pen_.end_line();
    }
    draw_time_axis();
  }

 private:
  std::size_t column_at(Timestamp time) const {
    const Seconds span = std::max<Seconds>(chart_.window.end - chart_.window.start, 1);
    return std::clamp<Seconds>(time - chart_.window.start, 0, span - 1) * columns_ / span;
  }

  // Negative where there is no data.
  std::vector<double> highest_by_column(const Chart::Series& series) const {
    std::vector<double> highest(columns_, -1);
    for (const Chart::Point& point : series.points) {
      for (auto column = column_at(point.start); column <= column_at(point.end - 1); ++column) {
        highest[column] = std::max(highest[column], point.value);
      }
    }
    return highest;
  }

  void choose_scale() {
    for (const auto& heights : heights_) top_ = std::max(top_, std::ranges::max(heights));
    const double most = top_ * kMostHeadroom;
    std::ranges::stable_sort(lines_, std::greater(), &Chart::Line::value);
    while (!lines_.empty() && lines_.front().value > most) {
      off_scale_.push_back(lines_.front());
      lines_.erase(lines_.begin());
    }
    if (!lines_.empty()) top_ = std::max<double>(top_, lines_.front().value);
  }

  int steps_of(double value) const {
    return value < 0 ? 0 : std::max<int>(1, std::lround(value / top_ * kRows * kSteps));
  }
  int row_of(const Chart::Line& line) const { return (steps_of(line.value) - 1) / kSteps; }

  // Lines can share a row and labels cannot, so those move to the nearest rows that are free.
  std::array<const Chart::Line*, kRows> label_rows() const {
    std::array<const Chart::Line*, kRows> labels{};
    int left = std::min<int>(lines_.size(), kRows);
    int row = kRows;
    for (auto line = lines_.begin(); left > 0; ++line) {
      row = std::max(std::min(row - 1, row_of(*line)), --left);
      labels[row] = &*line;
    }
    return labels;
  }

  void draw_title() {
    pen_.put(chart_.title, Tone::kStrong);
    const auto key = [&](std::string_view glyph, const std::string& name, Tone tone) {
      pen_.skip(2);
      pen_.flow(std::string(glyph) + " " + name, tone, 2);
    };
    for (std::size_t i = 0; i < chart_.series.size(); ++i) {
      key(i == 0 ? glyphs_.bars.back() : glyphs_.behind, chart_.series[i].name, Tone::kDim);
    }
    if (!chart_.marks.empty()) key(glyphs_.mark, chart_.mark_name, Tone::kDanger);
    pen_.end_line();
  }

  void draw_axis(const std::string& label, std::string_view glyph) {
    pen_.move_to(kAxisColumn - 1 - std::min(label.size(), kAxisColumn - 1));
    pen_.put(label, Tone::kDim);
    pen_.move_to(kAxisColumn);
    pen_.put(glyph, Tone::kDim);
  }

  void draw_stroke(const Chart::Line& line) {
    pen_.put(line.dashed ? glyphs_.dashed : glyphs_.solid, line.tone);
  }

  void draw_label(const Chart::Line& line) {
    pen_.skip(1);
    pen_.flow(line.label + " " + quantity_of(chart_.resource, line.value), line.tone,
              pen_.column());
  }

  void draw_cell(int row, std::size_t column) {
    const auto filled = [&](const std::vector<double>& heights) {
      return steps_of(heights[column]) - row * kSteps;
    };
    const int front = heights_.empty() ? 0 : filled(heights_.front());
    if (front > 0) return pen_.put(glyphs_.bars[std::min(front, kSteps) - 1]);
    for (const auto& heights : heights_) {
      if (filled(heights) >= kSteps / 2) return pen_.put(glyphs_.behind, Tone::kDim);
    }
    for (const Chart::Line& line : lines_) {
      if (row_of(line) == row) return draw_stroke(line);
    }
    pen_.skip(1);
  }

  void draw_time_axis() {
    std::vector<bool> marked(columns_);
    for (const Timestamp at : chart_.marks) marked[column_at(at)] = true;
    draw_axis("0", glyphs_.corner);
    for (const bool is_marked : marked) {
      pen_.put(is_marked ? glyphs_.mark : glyphs_.solid, is_marked ? Tone::kDanger : Tone::kDim);
    }
    pen_.end_line();
    const std::string end = format_time(chart_.window.end);
    pen_.move_to(kAxisColumn + 1);
    pen_.put(format_time(chart_.window.start), Tone::kDim);
    pen_.skip(2);
    if (columns_ > end.size()) pen_.move_to(kAxisColumn + 1 + columns_ - end.size());
    if (pen_.has_room_for(end.size())) pen_.put(end, Tone::kDim);
    pen_.end_line();
  }

  const Chart& chart_;
  const Glyphs& glyphs_;
  TerminalWriter& pen_;
  std::vector<Chart::Line> lines_;  // Both from the highest down.
  std::vector<Chart::Line> off_scale_;
  std::size_t columns_ = 0;
  std::vector<std::vector<double>> heights_;  // For each series and column.
  double top_ = 1;
};

}  // namespace

void plot(const Chart& chart, const Terminal& terminal, TerminalWriter& writer) {
  Plot(chart, terminal, writer).draw();
}

}  // namespace snug
