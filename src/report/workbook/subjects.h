#pragma once

#include <vector>

#include "report/report.h"
#include "report/workbook/listing.h"

namespace snug {

// A sheet for each subject that the document has, whichever command made it. A command with a
// subject of its own gets its flat table, as "Results".
std::vector<SheetListing> subject_listings(const Report& report);

// "shop/api/web", after its cluster if it has one.
std::string resource_named(const Doc& entry);

}  // namespace snug
