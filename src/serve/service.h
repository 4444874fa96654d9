#pragma once

#include "serve/access.h"
#include "serve/loop.h"
#include "serve/server.h"

namespace snug {

struct ServiceOptions {
  LoopOptions loop;
  ServerOptions server;
  AccessOptions access;
  std::string version;
};

// Listens, and refreshes until a signal ends the program with exit 0. Throws Error if it cannot
// start. What stops it later goes to the log, with exit 2.
[[noreturn]] void run_service(const ServiceOptions& options);

}  // namespace snug
