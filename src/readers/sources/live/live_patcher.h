#pragma once

#include "sources/edit/patcher.h"

namespace snug {

// Objects of a cluster or a snapshot. Each gets a patch file, which the user applies with kubectl.
Patcher live_patcher();

}  // namespace snug
