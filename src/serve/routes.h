#pragma once

#include "serve/http.h"
#include "serve/service.h"

namespace snug {

// What each path answers. Safe from any thread.
class Routes {
 public:
  Routes(const ServiceOptions& options, const Board& board) : options_(options), board_(board) {}

  WebReply reply_to(const WebRequest& request);

 private:
  const ServiceOptions& options_;
  const Board& board_;
};

}  // namespace snug
