#include "base/os/progress_line.h"
#include <fmt/format.h>
#include <unistd.h>
#include <condition_variable>
#include <mutex>
#include <thread>
#include "base/text.h"

namespace snug {

namespace {

class ProgressLine {
 public:
  explicit ProgressLine(const Progress& progress) : thread_([&] { tick(progress); }) {}
  ~ProgressLine() {
    {
      const std::lock_guard lock(mutex_);
      is_over_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

 private:
  void tick(const Progress& progress) {
    const bool terminal = isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
    const std::chrono::milliseconds interval(terminal ? 500 : 5000);
    bool shown = false;
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, interval, [&] { return is_over_; })) {
      const std::string line = fmt::format(
          "{}: {}{} {}", printable(progress.activity), progress.done(),
          progress.total > 0 ? fmt::format(" of {}", progress.total) : "", progress.unit);
      std::fputs((terminal ? "\r\x1b[K" + line : line + "\n").c_str(), stderr);
      shown = true;
    }
    if (shown && terminal) std::fputs("\r\x1b[K", stderr);
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_over_ = false;
  std::thread thread_;
};

}  // namespace

std::shared_ptr<void> show_progress_line(const Progress& progress) {
  return std::make_shared<ProgressLine>(progress);
}

}  // namespace snug
