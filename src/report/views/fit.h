#pragma once

#include "model/fit.h"
#include "report/report.h"

namespace snug {

Report fit_report(const Fit& fit);

}  // namespace snug
