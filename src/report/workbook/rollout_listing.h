#pragma once

#include "report/workbook/listing.h"

namespace snug {

// The sheet "Rollout": each container of a document of `compare`, before and after.
SheetListing rollout_listing(const Doc& document);

}  // namespace snug
