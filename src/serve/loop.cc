#include "serve/loop.h"

#include <chrono>
#include <thread>

#include "serve/refresher.h"
#include "serve/sleep.h"
#include "serve/writer.h"

namespace snug {
namespace {

// metrics-server's own resolution is 15 to 60 seconds.
constexpr Seconds kBetweenSamples = 30;
constexpr Seconds kBetweenSavesOfKills = 10;
// With no answer at all, the first failure is tried again this soon, and each later one after twice
// as long.
constexpr Seconds kFirstRetry = 2;

std::chrono::steady_clock::time_point seconds_from_now(Seconds length) {
  return std::chrono::steady_clock::now() + std::chrono::seconds(length);
}

}  // namespace

void run_loop(const LoopOptions& options, Board& board, const std::stop_token& stop) {
  Refresher refresher(options);
  std::optional<ClusterWriter> writer;
  if (options.writes.resizes || options.writes.recommends) {
    writer.emplace(options, board, [&] { return refresher.cluster(); });
  }
  const std::jthread sampler([&](const std::stop_token& done) {
    while (sleep_until(seconds_from_now(std::min(kBetweenSamples, options.refresh)), done)) {
      refresher.sample();
    }
  });
  // A deleted pod leaves no other trace of its kill, so that does not wait for a refresh.
  std::jthread witness([&](const std::stop_token& done) {
    for (bool goes_on = true; goes_on;) {
      goes_on = sleep_until(seconds_from_now(kBetweenSavesOfKills), done);
      refresher.save_witnessed(board);
    }
  });
  const std::stop_callback save_at_once(stop, [&] { witness.request_stop(); });
  for (Seconds retry = kFirstRetry;; retry = std::min(2 * retry, options.refresh)) {
    const auto due = seconds_from_now(options.refresh);
    refresher.refresh(board);
    // A refresh that takes longer than the interval still leaves the servers a pause.
    const auto next = board.read().answer ? std::max(due, seconds_from_now(options.refresh / 10))
                                          : std::min(due, seconds_from_now(retry));
    if (!sleep_until(next, stop)) return;
  }
}

}  // namespace snug
