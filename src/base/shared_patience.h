#pragma once

#include <utility>

#include "base/http/patience.h"

namespace snug {

// While it lives, all servers share one allowance for retries of lasting faults. Make it before
// any thread sends a request. An inner one takes the place of an outer one.
class SharedPatience {
 public:
  SharedPatience() : outer_(std::exchange(current_, &spent_)) {}
  ~SharedPatience() { current_ = outer_; }
  SharedPatience(const SharedPatience&) = delete;
  SharedPatience& operator=(const SharedPatience&) = delete;

  // It starts from nothing, so what is "left" is minus what was spent. Null outside any scope.
  static Patience* current() { return current_; }

 private:
  static inline Patience* current_ = nullptr;
  Patience spent_{Patience::Clock::duration::zero()};
  Patience* outer_;
};

}  // namespace snug
