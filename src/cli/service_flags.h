#pragma once

#include "cli/flags.h"
#include "serve/service.h"

namespace snug {

FlagGroup service_flags();
FlagGroup write_flags();
FlagGroup access_flags();

// All that those two groups say, which leaves what to read and the cluster that reviews logins.
// Throws Error, also for an address that would be open to anyone.
ServiceOptions service_options_from(const Flags& flags, Warnings& warnings);

}  // namespace snug
