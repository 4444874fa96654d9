#pragma once

#include <span>
#include <vector>

#include "sources/edit/patcher.h"

namespace snug {

// Gives each change to the editors in turn: to that of literals if its number stands outside its
// own source, to that of its kind of source, and then to that of literals with what is left. Groups
// are not kept whole. One outcome for each change, in order.
std::vector<ChangeOutcome> edit_in_rounds(std::span<const Change* const> changes,
                                          const PatchInput& input, Drafts& drafts);

}  // namespace snug
