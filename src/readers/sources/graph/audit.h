#pragma once

#include <map>
#include <span>
#include <string>

#include "sources/change.h"
#include "sources/graph/rendering.h"

namespace snug {

// An editor verifies its edits in one source. This judges them by all that the sources deploy: each
// must arrive, through every patch and variable on the way, and reach nothing else. For the index
// of each change that does not, whole sentences that say so.
std::map<std::size_t, std::string> audit_edits(std::span<const Change* const> changes,
                                               std::span<const ChangeOutcome> outcomes,
                                               const Rendering& before, const Rendering& after);

}  // namespace snug
