#include "serve/loop.h"

#include <chrono>
#include <condition_variable>

namespace snug {

void run_loop(const LoopOptions& options, Board& board, const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any nap;
  while (!stop.stop_requested()) {
    ServiceStatus status = board.read();
    ++status.refreshes;
    try {
      Answer answer{.as_of = options.env.now()};
      const Dataset data = load(options.request, options.env, answer.warnings);
      answer.analysis = std::make_shared<Analysis>(analyze(data, options.config, answer.warnings));
      status.answer = std::make_shared<Answer>(std::move(answer));
      status.failure.clear();
    } catch (const Error& error) {
      ++status.failures;
      status.failure = error.what();
      options.log(LogLevel::kError, "refresh failed", Doc::map({{"cause", status.failure}}));
    }
    board.post(std::move(status));
    std::unique_lock lock(mutex);
    nap.wait_for(lock, stop, std::chrono::seconds(options.refresh), [] { return false; });
  }
}

}  // namespace snug
