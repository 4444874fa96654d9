#pragma once

#include "cli/session.h"

namespace snug {

// Runs a command on the sample cluster, and says in its result that the data is generated. Throws
// Error if a flag names something else to read.
Report run_on_sample(const Command& command, Session& session);

}  // namespace snug
