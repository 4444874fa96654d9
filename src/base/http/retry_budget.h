#pragma once

#include <chrono>
#include <exception>
#include <mutex>

namespace snug {

// The time that lasting faults of one server may cost, over all requests. Requests that fail side
// by side use it up once, not each. Safe from any thread.
class RetryBudget {
 public:
  using Clock = std::chrono::steady_clock;

  // One that servers share starts from nothing, so what is "left" is minus what was spent.
  RetryBudget() : left_(0) {}
  explicit RetryBudget(Clock::duration whole) : left_(whole) {}

  // What is left at `now` for a request that has been failing since `since`.
  Clock::duration left(Clock::time_point since, Clock::time_point now) const;
  // A request has failed for good. If that leaves too little, the server is given up for `error`.
  void spend(Clock::time_point since, Clock::time_point until, std::exception_ptr error);
  void throw_if_given_up() const;
  // Makes a shared one as new.
  void renew();

 private:
  mutable std::mutex mutex_;
  Clock::duration left_;
  Clock::time_point spent_until_;
  std::exception_ptr given_up_;
};

}  // namespace snug
