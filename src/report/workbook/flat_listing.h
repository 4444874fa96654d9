#pragma once

#include "report/workbook/listing.h"

namespace snug {

// The sheet "Results", for a command's flat table.
SheetListing flat_listing(const Table& table);

}  // namespace snug
