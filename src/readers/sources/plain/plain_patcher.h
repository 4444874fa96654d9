#pragma once

#include "sources/edit/patcher.h"

namespace snug {

// Objects in YAML or JSON files, which are edited in place.
Patcher plain_patcher();

}  // namespace snug
