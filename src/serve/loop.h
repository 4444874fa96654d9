#pragma once

#include <stop_token>

#include "base/os/log.h"
#include "serve/board.h"

namespace snug {

// What the service may write to the cluster. By default it is nothing.
struct Writes {
  bool resizes = false;
  bool recommends = false;
  std::string lease_namespace;  // Empty for the context's.
  std::string lease_name;
};

struct LoopOptions {
  Request request;  // As `report` would make it.
  Config config;
  Env env;
  Seconds refresh = 5 * kMinute;
  Log log;
  Writes writes;
};

// Refreshes the board until it is asked to stop. Throws Error only for what no later refresh could
// mend, such as a store of another cluster.
void run_loop(const LoopOptions& options, Board& board, const std::stop_token& stop);

}  // namespace snug
