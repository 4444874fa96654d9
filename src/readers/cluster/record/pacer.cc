#include "cluster/record/pacer.h"

#include <algorithm>
#include <csignal>
#include <thread>
#include "base/os/clock.h"

namespace snug {
namespace {

volatile std::sig_atomic_t stopped = 0;

void stop(int /*signal*/) { stopped = 1; }

}  // namespace

Pacer::Pacer(Seconds interval, std::optional<Seconds> duration) : interval_(interval) {
  if (duration) end_ = now() + *duration;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup ignores stays ignored.
    if (std::signal(signal, stop) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool Pacer::wait() const {
  constexpr Clock::duration kNap = std::chrono::milliseconds(100);
  const auto next = start_ + ((Clock::now() - start_) / interval_ + 1) * interval_;
  const auto left = std::chrono::floor<std::chrono::seconds>(next - Clock::now());
  if (end_ && now() + left.count() >= *end_) return false;
  while (stopped == 0 && Clock::now() < next) {
    std::this_thread::sleep_for(std::min(kNap, next - Clock::now()));
  }
  return stopped == 0;
}

}  // namespace snug
