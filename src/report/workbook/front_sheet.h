#pragma once

#include <vector>

#include "report/report.h"
#include "report/workbook/listing.h"

namespace snug {

// The summary. Its figures are formulas on the other sheets' totals.
Sheet front_sheet(const Report& report, const std::vector<SheetListing>& listings);

}  // namespace snug
