#pragma once

#include "fargate/fargate.h"
#include "report/report.h"

namespace snug {

// The sections on Fill, on Drop and on the add-on's values, for those that have something to say.
void add_offers(Report& report, const FargateScan& scan);

}  // namespace snug
