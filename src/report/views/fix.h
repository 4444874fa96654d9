#pragma once

#include <string>
#include <vector>

#include "fix/result.h"
#include "report/report.h"

namespace snug {

// The diff, and a pull request's description of it.
Report fix_report(const FixResult& result);

}  // namespace snug
