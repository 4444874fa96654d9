#pragma once

#include <vector>

#include "report/workbook/listing.h"

namespace snug {

// The sheets "Pools", with each pool's best option, and "Pool options", with all of them.
std::vector<SheetListing> pool_listings(const Doc& document);

}  // namespace snug
