#pragma once

#include <utility>

#include "base/http/retry_budget.h"

namespace snug {

// While it lives, all servers share one allowance for retries of lasting faults. Make it before
// any thread sends a request. An inner one takes the place of an outer one.
class SharedRetryBudget {
 public:
  SharedRetryBudget() : outer_(std::exchange(current_, &spent_)) {}
  ~SharedRetryBudget() { current_ = outer_; }
  SharedRetryBudget(const SharedRetryBudget&) = delete;
  SharedRetryBudget& operator=(const SharedRetryBudget&) = delete;

  // It starts from nothing, so what is "left" is minus what was spent. Null outside any scope.
  static RetryBudget* current() { return current_; }

 private:
  static inline RetryBudget* current_ = nullptr;
  RetryBudget spent_{RetryBudget::Clock::duration::zero()};
  RetryBudget* outer_;
};

}  // namespace snug
