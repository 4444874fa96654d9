#pragma once

#include <atomic>

#include "serve/confinements.h"
#include "serve/http.h"
#include "serve/service.h"

namespace snug {

// What each path answers, and to whom. Safe from any thread.
class Routes {
 public:
  // Throws Error.
  Routes(const ServiceOptions& options, const Board& board)
      : options_(options),
        board_(board),
        access_(options.access, options.loop.log),
        confinements_(options.loop.config.policy) {}

  WebReply reply_to(const WebRequest& request);
  // Frees what was kept for viewers who have left. Call it now and then.
  void tidy();

 private:
  View view_of(const ServiceStatus& status, const std::optional<Namespaces>& visible);

  const ServiceOptions& options_;
  const Board& board_;
  Access access_;
  Confinements confinements_;
  std::atomic<bool> has_built_ = false;  // A reply, since the last tidying.
  // Apart, so that a large download holds up no page and no scrape.
  Lane pages_{3};
  Lane scrapes_{2};
  Lane small_documents_{2};
  Lane large_documents_{1};
};

}  // namespace snug
