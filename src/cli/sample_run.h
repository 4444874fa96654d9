#pragma once

#include "cli/call.h"

namespace snug {

// Runs a command on the sample cluster, and says in its result that the data is generated. Throws
// Error if a flag names something else to read.
Report run_on_sample(const Command& command, Call& call);

}  // namespace snug
