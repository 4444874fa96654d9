#include "serve/service.h"

#include <cstdlib>
#include <thread>

#include "base/os/interrupt.h"
#include "serve/routes.h"

namespace snug {
namespace {

// A read cannot be interrupted, and the store is safe against being cut off.
constexpr std::chrono::seconds kTimeToStop(2);
constexpr std::chrono::seconds kBetweenTidyings(5);
constexpr int kNoResultExit = 2;

}  // namespace

void run_service(const ServiceOptions& options) {
  const Log& log = options.loop.log;
  Board board;
  Routes routes(options, board);
  const WebServer server(
      options.server, [&](const WebRequest& request) { return routes.reply_to(request); }, log);

  const std::jthread tidier([&](const std::stop_token& done) {
    while (!done.stop_requested()) {
      std::this_thread::sleep_for(kBetweenTidyings);
      routes.tidy();
    }
  });

  std::stop_source stop;
  exit_cleanly_on_signal([&] {
    log(LogLevel::kInfo, "stopping", Doc::map());
    stop.request_stop();
    std::this_thread::sleep_for(kTimeToStop);
  });
  Doc facts = Doc::map({{"url", server.url()}, {"version", options.version}});
  if (options.loop.request.sample) facts.set("data", "generated");
  log(LogLevel::kInfo, "listening", facts);

  // Requests may still be under way, so nothing is taken apart.
  try {
    run_loop(options.loop, board, stop.get_token());
  } catch (const std::exception& error) {
    log(LogLevel::kError, "stopped", Doc::map({{"cause", error.what()}}));
    std::_Exit(kNoResultExit);
  }
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace snug
