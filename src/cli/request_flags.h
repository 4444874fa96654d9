#pragma once

#include "cli/flags.h"
#include "engine/request.h"

namespace snug {

// What the flags say to read. It checks them all, before anything is contacted, and warns of a
// doubtful login. Throws Error for a bad value, or for flags that cannot go together.
Request request_from(const Flags& flags, Warnings& warnings);

// For a cluster or a snapshot, unless -n is given.
void default_to_namespace(Request& request, const Flags& flags, const std::string& ns);

}  // namespace snug
