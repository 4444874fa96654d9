#pragma once

#include "defaults/plan.h"

namespace snug {

// Whether any entry picks containers more closely than a LimitRange can.
bool needs_mutating_policy(const Defaults& defaults);

// Adds a MutatingAdmissionPolicy and its binding for `ns`, or for all namespaces if that is empty.
void add_mutating_policy(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                         const std::string& version);

}  // namespace snug
