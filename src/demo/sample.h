#pragma once

#include "model/estate.h"

namespace snug {

// A generated cluster with a week of history, the same on every run. Its objects and usage pass
// through the code that reads a real one.
Estate sample_estate(Scope scope);

}  // namespace snug
