#pragma once

#include <span>

#include "model/advice.h"
#include "report/report.h"

namespace snug {

// Requests summed over the copies that reserve them. A row with no suggestion counts at its current
// value on both sides, so that it never shows as a saving.
struct Totals {
  std::optional<Total> current;  // Nothing if no row's is known.
  Total suggested;
  Total out_of_reach;  // The part of the change that the team cannot make, or a VPA would undo.
  int containers = 0;
  int without_suggestion = 0;
};

// Says "12.50 cores", since a bare "12.5" would not say what it counts.
Cell total_cell(Resource which, std::optional<double> amount);

Totals add_up(std::span<const Advice> rows);
Doc totals_document(const Totals& totals);
Section totals_section(const Totals& totals);

}  // namespace snug
