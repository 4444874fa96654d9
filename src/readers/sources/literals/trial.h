#pragma once

#include <vector>

#include "sources/literals/plan.h"

namespace snug {

// The plan for as many of the goals as rendering bears out: with its edits, the sources differ in
// the planned numbers alone. The others are refused.
LiteralPlan verified_plan(const LiteralScene& scene, const std::vector<FieldPlace>& fields,
                          std::vector<const LiteralGoal*> goals);

}  // namespace snug
