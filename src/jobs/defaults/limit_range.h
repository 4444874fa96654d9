#pragma once

#include "defaults/plan.h"

namespace snug {

// Adds the LimitRange of the entries that cover every container of `ns`, or why it is withheld.
void add_limit_range(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                     Warnings& warnings);

}  // namespace snug
