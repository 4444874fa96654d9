#pragma once

#include <span>

#include "check/checked.h"
#include "report/views/findings.h"

namespace snug {

Report check_report(Judgement judgement, std::span<const CheckedWorkload> workloads,
                    std::optional<Severity> fail_on, Shapes shapes);

}  // namespace snug
