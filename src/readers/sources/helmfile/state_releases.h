#pragma once

#include "sources/helmfile/state.h"
#include "sources/read/parsed_input.h"

namespace snug {

// The next step for what only helmfile itself can work out.
std::string helmfile_render_step(const std::string& file, const std::string& environment);

// Adds each release that the state installs, or else an unread part in its name.
void add_state_releases(const HelmfileState& state, const Doc& selectors, OwnFiles& files,
                        ParsedInput& parsed);

}  // namespace snug
