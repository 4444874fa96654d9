#pragma once

#include <optional>

#include "compare/rollout.h"
#include "report/report.h"

namespace snug {

// The result of `compare`: what changed, the pools, the findings and last the verdict.
Report rollout_report(const Rollout& rollout, std::optional<Severity> fail_on);

}  // namespace snug
