#pragma once

#include <string_view>

#include "engine/doctor.h"
#include "report/report.h"

namespace snug {

// "ok", "absent", "forbidden" or "failed".
std::string_view name_of(Presence presence);

// The report's document and its flat table.
void add_doctor_data(Report& report, const Checkup& checkup);

}  // namespace snug
