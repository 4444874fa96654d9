#include "base/http/retry_budget.h"

#include <algorithm>
#include <utility>

namespace snug {

RetryBudget::Clock::duration RetryBudget::left(Clock::time_point since,
                                               Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  return left_ - (std::max(now, spent_until_) - std::max(since, spent_until_));
}

void RetryBudget::spend(Clock::time_point since, Clock::time_point until,
                        std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  left_ -= std::max(until, spent_until_) - std::max(since, spent_until_);
  spent_until_ = std::max(until, spent_until_);
  if (left_ < std::chrono::seconds(1) && !given_up_) given_up_ = std::move(error);
}

void RetryBudget::throw_if_given_up() const {
  const std::lock_guard lock(mutex_);
  if (given_up_) std::rethrow_exception(given_up_);
}

void RetryBudget::renew() {
  const std::lock_guard lock(mutex_);
  left_ = {};
}

}  // namespace snug
