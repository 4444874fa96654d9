#pragma once

#include <span>
#include <vector>

#include "sources/edit/patcher.h"

namespace snug {

// An HPA scales at request × target, and the two may lie in different files. No order of two
// replacements is safe if CPU falls while memory rises. So this gives the files with only the
// raises of requests and targets: with those written first, no moment has a product that is under
// both today's and the new one. Empty if nothing is at stake. Throws Error.
std::vector<FileChange> raises_first(std::span<const Change> changes,
                                     std::span<const ChangeOutcome> outcomes,
                                     const PatchInput& input);

}  // namespace snug
