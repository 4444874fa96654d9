#include "serve/throttles.h"

#include "serve/http.h"

namespace snug {
namespace {

constexpr std::chrono::seconds kLongestWaitForTurn(60);

}  // namespace

Lane::Turn::Turn(Lane& lane) : lane_(lane) {
  std::unique_lock lock(lane.mutex_);
  if (lane.free_ == 0 && lane.seats_ > 0) {
    --lane.seats_;
    lane.freed_.wait_for(lock, kLongestWaitForTurn, [&] { return lane.free_ > 0; });
    ++lane.seats_;
  }
  if (lane.free_ == 0) throw WebError{503, "snug is busy with other requests. Try again soon."};
  --lane.free_;
}

Lane::Turn::~Turn() {
  const std::lock_guard lock(lane_.mutex_);
  ++lane_.free_;
  lane_.freed_.notify_one();
}

}  // namespace snug
