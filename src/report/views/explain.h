#pragma once

#include <vector>

#include "model/explanation.h"
#include "report/report.h"

namespace snug {

// The result of `explain`: for each container its numbers, charts, reasons and evidence.
Report explain_report(const WorkloadKey& workload, const std::vector<Explanation>& containers,
                      const History& history);

}  // namespace snug
