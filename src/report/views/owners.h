#pragma once

#include <span>

#include "model/advice.h"
#include "model/estate.h"
#include "report/report.h"

namespace snug {

// `rows` are those of the estate's workloads, in their order. With no history, none is a saving.
Report owners_report(const Estate& estate, std::span<const Advice> rows, const Pricing& pricing);

}  // namespace snug
