#pragma once

#include "base/warnings.h"
#include "engine/doctor.h"
#include "report/report.h"

namespace snug {

// Also warns of all that is missing. What is required, or got no answer, counts as a failure.
Report doctor_report(const Checkup& checkup, Warnings& warnings);

}  // namespace snug
