#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/report.h"

namespace snug {

// A chart in about a kilobyte, so that a page can hold thousands. Time is cut into equal slots, and
// a slot holds the highest value in it, rounded up: no peak is lost.
struct PackedChart {
  static constexpr int kTopLevel = 255;

  struct Series {
    std::string name;
    double peak = 0;
    std::vector<std::uint8_t> levels;  // For each slot. kTopLevel is the peak.
  };

  Chart frame;          // With no series.
  Timestamp start = 0;  // Of the first slot.
  Seconds step = 0;
  std::vector<Series> series;
  // When there is data. These are exact, so a gap shorter than a slot is still a gap.
  std::vector<Window> runs;

  std::size_t size() const;  // The levels of all series.
};

PackedChart packed(const Chart& chart);
// With `factor` slots merged into one.
PackedChart thinned(PackedChart chart, int factor);

}  // namespace snug
