#pragma once

#include "sources/helmfile/state.h"
#include "sources/read/parsed_input.h"

namespace snug {

// Lists a file of the state as unread, once for all environments with the same cause.
void add_unread_file(const std::string& file, const std::string& cause, const HelmfileState& state,
                     ParsedInput& parsed);

// Adds each release that the state installs, or else an unread part in its name.
void add_state_releases(const HelmfileState& state, const Doc& selectors, OwnFiles& files,
                        ParsedInput& parsed);

}  // namespace snug
