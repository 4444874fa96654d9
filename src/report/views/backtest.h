#pragma once

#include "history/summary.h"
#include "report/report.h"
#include "sizing/backtest.h"

namespace snug {

// The result of `backtest`.
Report backtest_report(const Backtest& backtest, const History& history);

}  // namespace snug
