#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

namespace snug {

// Shows on standard error that a long read is under way, for as long as it lives: one line that
// rewrites itself on a terminal, a line now and then in a log, and nothing for a quick read.
class Progress {
 public:
  // A `total` of 0 is unknown.
  Progress(std::string activity, std::string unit, std::size_t total = 0);
  ~Progress();

  // Safe from any thread.
  void advance(std::size_t steps) { done_ += steps; }

 private:
  struct Ticker;
  std::atomic<std::size_t> done_ = 0;
  std::unique_ptr<Ticker> ticker_;
};

}  // namespace snug
