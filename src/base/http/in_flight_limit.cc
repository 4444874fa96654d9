#include "base/http/in_flight_limit.h"

#include <algorithm>

namespace snug {
namespace {

// Requests of one kind differ in size, so only a delay past both of these says that the server is
// slower.
constexpr auto kNoticeableDelay = std::chrono::seconds(2);
constexpr int kTimesUsual = 4;

constexpr std::size_t kGoodRepliesPerPlace = 2;

}  // namespace

InFlightLimit::Place::Place(InFlightLimit& limit) : owner_(limit) {
  std::unique_lock lock(owner_.mutex_);
  while (true) {
    if (const Clock::time_point resume = owner_.paused_until_; Clock::now() < resume) {
      owner_.changed_.wait_until(lock, resume);
    } else if (owner_.in_flight_ >= owner_.limit_) {
      owner_.changed_.wait(lock);
    } else {
      break;
    }
  }
  ++owner_.in_flight_;
  cuts_before_ = owner_.cuts_;
}

InFlightLimit::Place::~Place() {
  const std::lock_guard lock(owner_.mutex_);
  --owner_.in_flight_;
  owner_.changed_.notify_all();
}

void InFlightLimit::Place::answered(const std::string& kind, Clock::duration delay) {
  const std::lock_guard lock(owner_.mutex_);
  Clock::duration& usual = owner_.usual_delays_.try_emplace(kind, delay).first->second;
  const bool slow = delay > kNoticeableDelay && delay > kTimesUsual * usual;
  // A pace that lasts becomes the usual one, so that the limit recovers.
  usual += (delay - usual) / 8;
  if (slow) {
    halve();
  } else if (++owner_.good_replies_ >= kGoodRepliesPerPlace * owner_.limit_) {
    owner_.good_replies_ = 0;
    owner_.limit_ = std::min(owner_.limit_ + 1, kMost);
  }
}

void InFlightLimit::Place::overloaded() {
  const std::lock_guard lock(owner_.mutex_);
  halve();
}

void InFlightLimit::Place::halve() {
  owner_.good_replies_ = 0;
  // Requests that were under way together tell of one overload.
  if (cuts_before_ != owner_.cuts_) return;
  ++owner_.cuts_;
  owner_.limit_ = std::max<std::size_t>(std::min(owner_.limit_, owner_.in_flight_) / 2, 1);
}

void InFlightLimit::pause_until(Clock::time_point time) {
  const std::lock_guard lock(mutex_);
  paused_until_ = std::max(paused_until_, time);
}

std::size_t InFlightLimit::current() const {
  const std::lock_guard lock(mutex_);
  return limit_;
}

}  // namespace snug
