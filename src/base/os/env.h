#pragma once

#include <functional>
#include <memory>
#include "base/os/clock.h"
#include "base/os/progress.h"

namespace snug {

class RetryBudget;

// What a read takes from its caller, so that reads in one process share nothing unasked. Logins and
// timeouts keep the machine's own clock.
struct Env {
  std::function<Timestamp()> now = snug::now;
  // What lasting faults have cost so far, over all servers. Null leaves each server its own budget.
  std::shared_ptr<RetryBudget> retries;
  ShowProgress progress;  // Empty shows none.
  // The bytes of summaries that a read keeps in memory. The rest go to a temporary file.
  std::size_t summary_budget = 64 << 20;
};

}  // namespace snug
