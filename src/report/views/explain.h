#pragma once

#include <vector>

#include "report/report.h"
#include "sizing/advise.h"

namespace snug {

// The result of `explain`: for each container its numbers, charts, reasons and evidence.
Report explain_report(const WorkloadKey& workload, const std::vector<Explanation>& containers,
                      const History& history);

}  // namespace snug
