#pragma once

#include "model/backtest.h"
#include "report/report.h"

namespace snug {

// The result of `backtest`. `source` says where the history came from.
Report backtest_report(const Backtest& backtest, const std::string& source);

}  // namespace snug
