#pragma once

#include <algorithm>
#include <random>

#include "cluster/watch/timing.h"

namespace snug {

// client-go's: each pause is twice the last, with jitter, and two calm minutes start it over.
class Backoff {
 public:
  explicit Backoff(const WatchTiming& timing)
      : first_(timing.first_pause), longest_(timing.longest_pause) {}

  WatchClock::duration next(WatchClock::time_point now) {
    const bool starts_over = pause_.count() == 0 || now - last_ > std::chrono::minutes(2);
    pause_ = starts_over ? first_ : std::min(2 * pause_, longest_);
    last_ = now;
    return pause_ + pause_ * random_below(1000) / 1000;
  }

  // So that many watches, and many programs, do not come back at once.
  static int random_below(int bound) {
    thread_local std::minstd_rand dice(std::random_device{}());
    return std::uniform_int_distribution(0, bound - 1)(dice);
  }

 private:
  WatchClock::duration first_;
  WatchClock::duration longest_;
  WatchClock::duration pause_{};
  WatchClock::time_point last_;
};

}  // namespace snug
