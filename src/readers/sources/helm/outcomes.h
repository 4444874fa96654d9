#pragma once

#include "sources/helm/verification.h"

namespace snug {

// For one of the wishes of a trial that was verified.
ChangeOutcome outcome_of(const ProbedChart& chart, const Verification& trial,
                         const ChartWish& wish);

// A sentence with the patch that grants the wish after rendering, where no value can.
std::string patch_note(const ProbedChart& chart, const ChartWish& wish);

}  // namespace snug
