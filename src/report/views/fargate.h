#pragma once

#include "fargate/fargate.h"
#include "report/report.h"

namespace snug {

// The table that the report opens with.
Section bills_section(const FargateScan& scan);

Report fargate_report(const FargateScan& scan);

}  // namespace snug
