#pragma once

#include "nodes/packing/layout.h"

namespace snug {

// A number of nodes below which the layout's pods cannot be placed, in any order by any scheduler.
NodeBound bound_of(const Layout& layout);

}  // namespace snug
