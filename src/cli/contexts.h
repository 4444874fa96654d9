#pragma once

#include "base/os/env.h"
#include "base/warnings.h"
#include "cli/parse.h"

namespace snug {

bool names_several_contexts(const Flags& flags);

// Runs the command on each context by itself, and combines the reports. A context that fails is a
// warning and makes the result incomplete. Throws Error if all do, or for bad flags.
Report run_on_each_context(const Invocation& invocation, const Env& env, Warnings& warnings);

}  // namespace snug
