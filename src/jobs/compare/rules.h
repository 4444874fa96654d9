#pragma once

#include "compare/rollout.h"

namespace snug::rollout {

// Adds the findings and the verdict to what was measured. `history` is the after side's.
void judge(Rollout& rollout, const History& history);

}  // namespace snug::rollout
