#pragma once

#include <vector>

#include "base/warnings.h"
#include "check/finding.h"
#include "engine/doctor.h"

namespace snug {

// What a checkup means for a result.

constexpr std::string_view name_of(Presence presence) {
  constexpr std::string_view kNames[] = {"ok", "absent", "forbidden", "failed"};
  return kNames[static_cast<int>(presence)];
}

// Something that is absent and has no next step is not lacking, but unused, and costs nothing.
bool is_lacking(const Availability& found);
bool is_unused(const Availability& found);
// It is required, or got no answer.
bool spoils_result(const Availability& found);

// All that is missing. Each is a warning too, and a failure if it spoils the result.
std::vector<Finding> shortfalls_of(const Checkup& checkup, Warnings& warnings);

}  // namespace snug
