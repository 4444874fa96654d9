#pragma once

#include <span>

#include "check/check.h"
#include "report/views/findings.h"

namespace snug {

Report check_report(RuleResults results, std::span<const CheckedWorkload> workloads,
                    std::optional<Severity> fail_on, Shapes shapes);

}  // namespace snug
