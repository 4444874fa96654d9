#pragma once

#include <optional>
#include <span>

#include "sizing/advice.h"

namespace snug {

// Requests summed over the copies that reserve them. A row with no suggestion counts at its current
// value on both sides, so that it never shows as a saving.
struct Totals {
  std::optional<Total> current;  // Nothing if no row's is known.
  Total suggested;
  Total within_reach;  // These two are the parts of the change.
  Total out_of_reach;
  int containers = 0;
  int without_suggestion = 0;
};

Totals add_up(std::span<const Advice> rows);

}  // namespace snug
