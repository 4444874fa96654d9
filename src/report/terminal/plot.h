#pragma once

#include "report/report.h"
#include "report/terminal/writer.h"

namespace snug {

// Draws the chart in characters, from the start of a line. A reference line far above the usage
// gets a row over the plot, off the scale, so that it does not flatten the usage.
void plot(const Chart& chart, const Terminal& terminal, TerminalWriter& writer);

}  // namespace snug
