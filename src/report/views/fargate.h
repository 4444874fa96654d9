#pragma once

#include "model/bill.h"
#include "report/report.h"

namespace snug {

Report fargate_report(const FargateScan& scan);

}  // namespace snug
