#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>

namespace snug {

// How many requests one server gets at once. The limit halves when the server is overloaded or
// slows markedly, and grows by one after each run of good replies. Safe from any thread.
class InFlightLimit {
 public:
  using Clock = std::chrono::steady_clock;

  // Above what any caller uses, so that a healthy server never holds one back.
  static constexpr std::size_t kMost = 16;

  // One request's place, from its construction, which waits for room, to its end.
  class Place {
   public:
    explicit Place(InFlightLimit& limit);
    ~Place();
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    // `delay` is the time to the reply's first byte. It is compared with others of its `kind`.
    void answered(const std::string& kind, Clock::duration delay);
    void overloaded();

   private:
    void halve();

    InFlightLimit& owner_;
    std::size_t cuts_before_ = 0;
  };

  // No request starts before then.
  void pause_until(Clock::time_point time);
  std::size_t current() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t limit_ = kMost;
  std::size_t in_flight_ = 0;
  std::size_t cuts_ = 0;
  std::size_t good_replies_ = 0;
  Clock::time_point paused_until_;
  std::map<std::string, Clock::duration> usual_delays_;
};

}  // namespace snug
