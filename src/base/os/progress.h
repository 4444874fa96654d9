#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

namespace snug {

class Progress;

// Begins to show a read's progress, and goes on until its result is dropped.
using ShowProgress = std::function<std::shared_ptr<void>(const Progress&)>;

// How far a long read has come, for as long as it lives.
class Progress {
 public:
  // A `steps` of 0 is unknown.
  Progress(const ShowProgress& show, std::string doing, std::string counted, std::size_t steps = 0)
      : activity(std::move(doing)),
        unit(std::move(counted)),
        total(steps),
        shown_(show ? show(*this) : nullptr) {}

  // Both are safe from any thread.
  void advance(std::size_t steps) { done_ += steps; }
  std::size_t done() const { return done_; }

  const std::string activity;
  const std::string unit;
  const std::size_t total;

 private:
  std::atomic<std::size_t> done_ = 0;
  std::shared_ptr<void> shown_;
};

}  // namespace snug
