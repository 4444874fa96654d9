#pragma once

#include <string>
#include "defaults/defaults.h"
#include "report/report.h"

namespace snug {

// The objects as one YAML file for kubectl apply.
Report defaults_report(const AdmissionPlan& plan, const std::string& policy_file);

}  // namespace snug
