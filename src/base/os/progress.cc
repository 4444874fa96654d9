#include "base/os/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/text.h"

namespace snug {

struct Progress::Ticker {
  std::mutex mutex;
  std::condition_variable_any wake;
  std::jthread thread;
};

Progress::Progress(std::string activity, std::string unit, std::size_t total)
    : ticker_(std::make_unique<Ticker>()) {
  ticker_->thread = std::jthread([this, activity = std::move(activity), unit = std::move(unit),
                                  total, &ticker = *ticker_](const std::stop_token& stop) {
    const bool terminal = isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
    const std::chrono::milliseconds interval(terminal ? 500 : 5000);
    bool shown = false;
    std::unique_lock lock(ticker.mutex);
    while (!ticker.wake.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      const std::string line = fmt::format("{}: {}{} {}", printable(activity), done_.load(),
                                           total > 0 ? fmt::format(" of {}", total) : "", unit);
      std::fputs((terminal ? "\r\x1b[K" + line : line + "\n").c_str(), stderr);
      shown = true;
    }
    if (shown && terminal) std::fputs("\r\x1b[K", stderr);
  });
}

Progress::~Progress() = default;

}  // namespace snug
