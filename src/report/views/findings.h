#pragma once

#include <optional>
#include <vector>

#include "model/finding.h"
#include "report/report.h"

namespace snug {

// Gives the report a section for each severity, the worst first, `findings[]` and the flat table.
// It fails if any finding is at or above `fail_on`.
void add_findings(Report& report, std::vector<Finding> findings, std::optional<Severity> fail_on);

}  // namespace snug
