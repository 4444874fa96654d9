#pragma once

#include "model/estate.h"

namespace snug {

// A generated cluster with a week of history, the same on every run. Its objects and usage pass
// through the code that reads a real one.
Estate sample_estate(Scope scope);

// The same cluster a day earlier, before two limits were lowered too far. Its history has periods
// and kills only, which is all that a comparison reads.
Estate sample_before_rollout(Scope scope);

}  // namespace snug
