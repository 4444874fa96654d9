#pragma once

#include <chrono>
#include <optional>

#include "base/time.h"

namespace snug {

// Keeps the beat of a recording. From its making on, Ctrl-C, SIGTERM and SIGHUP only end the
// beat, so that no write is ever cut.
class Pacer {
 public:
  Pacer(Seconds interval, std::optional<Seconds> duration);

  // Waits for the next beat, and skips those that have passed. False if there is none.
  bool wait() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::seconds interval_;
  Clock::time_point start_ = Clock::now();
  std::optional<Timestamp> end_;  // By the wall clock, which also runs while a laptop sleeps.
};

}  // namespace snug
