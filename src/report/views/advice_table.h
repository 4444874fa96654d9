#pragma once

#include <span>

#include "model/advice.h"
#include "report/report.h"

namespace snug {

// Current and suggested values side by side, and why.
Table advice_table(std::span<const Advice> rows);

// For rows with no number: each with its whole reason,
Table reasons_table(std::span<const Advice> rows);
// or more briefly, with a reason that many share given once.
std::vector<Block> grouped_by_reason(std::span<const Advice> rows);

}  // namespace snug
