#pragma once

#include "fix/result.h"
#include "report/reports.h"

namespace snug {

// The workload that a change is for, or else its object.
WorkloadKey subject_of(const Change& change);

// Fills the report's document and its flat table.
void add_fix_data(Report& report, const FixResult& result);

}  // namespace snug
