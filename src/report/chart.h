#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "report/table.h"

namespace snug {

// Usage over time against reference lines. It holds only data: each format draws it its own way.
struct Chart {
  struct Point {
    Timestamp start = 0;
    Timestamp end = 0;
    double value = 0;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;  // In order. Time that none covers has no data.
  };
  struct Line {
    std::string label;
    std::int64_t value = 0;
    Tone tone = Tone::kPlain;
    bool dashed = false;
  };

  std::string title;
  Resource resource = Resource::kCpu;  // Gives the unit of every value.
  Window window;
  std::vector<Series> series;  // Areas, of which the first is in front.
  std::vector<Line> lines;
  std::string mark_name;
  std::vector<Timestamp> marks;
};

}  // namespace snug
