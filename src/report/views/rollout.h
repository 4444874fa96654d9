#pragma once

#include <optional>

#include "compare/compare.h"
#include "report/report.h"

namespace snug {

// The result of `compare`: what changed, the pools, the findings and last the verdict.
Report rollout_report(const Rollout& rollout, std::optional<Severity> fail_on);

}  // namespace snug
