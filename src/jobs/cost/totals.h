#pragma once

#include <optional>
#include <span>

#include "cost/money.h"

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

  bool has_suggestions() const { return without_suggestion < containers; }
  // Whether `suggested` says anything.
  bool is_known() const { return current || has_suggestions(); }
  // Both are nothing without a current value to compare with.
  std::optional<double> change(Resource which) const;
  std::optional<double> percent_change(Resource which) const;

  void add(const Totals& cluster);
};

Totals add_up(AdviceRows rows);
inline Totals add_up(std::span<const Advice> rows) { return add_up(pointers_to(rows)); }

}  // namespace snug
