#pragma once

#include <stop_token>

#include "base/os/log.h"
#include "serve/board.h"

namespace snug {

struct LoopOptions {
  Request request;  // As `report` would make it.
  Config config;
  Env env;
  Seconds refresh = 5 * kMinute;
  Log log;
};

// Refreshes the board until it is asked to stop. Throws Error only for what no later refresh could
// mend, such as a store of another cluster.
void run_loop(const LoopOptions& options, Board& board, const std::stop_token& stop);

}  // namespace snug
