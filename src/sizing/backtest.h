#pragma once

#include "model/backtest.h"
#include "model/estate.h"
#include "model/settings.h"

namespace snug {

// Scores every strategy, and today's requests if they are known. `settings` shape only the strategy
// that they name, so the others keep to their published rules. Throws Error if no container has
// enough history.
Backtest backtest(const Estate& estate, const Settings& settings);

}  // namespace snug
