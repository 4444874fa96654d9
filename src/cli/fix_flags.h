#pragma once

#include "cli/flags.h"
#include "fix/plan.h"

namespace snug {

// The flags that decide what `fix` changes.
FlagGroup fix_flags();

// Also reads the files of addon_flags(). Throws Error.
FixOptions fix_options_from(const Flags& flags, Warnings& warnings);

// To name a rule that finds a missing memory limit is to ask for one. And a file is edited for
// today, so old history counts only if --end chose it.
Settings fix_settings(Settings settings, const FixOptions& options, const Flags& flags,
                      bool on_sample);

}  // namespace snug
