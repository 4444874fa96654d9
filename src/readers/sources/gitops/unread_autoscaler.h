#pragma once

#include "sources/gitops/release.h"
#include "sources/read/parsed_input.h"

namespace snug {

// Holds the cuts of the workloads in `parsed` if a part of `release` that was not read may give
// them an autoscaler, or change its target.
void hold_for_unread_autoscaler(const InlineRelease& release, ParsedInput& parsed);

}  // namespace snug
