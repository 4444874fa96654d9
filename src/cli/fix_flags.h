#pragma once

#include "cli/flags.h"
#include "fix/plan.h"

namespace snug {

// The flags that decide what `fix` changes.
FlagGroup fix_flags();

// Also reads the files of addon_flags(). Throws Error.
FixOptions fix_options_from(const Flags& flags, Warnings& warnings);

}  // namespace snug
