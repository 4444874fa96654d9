#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/os/log.h"
#include "serve/address.h"
#include "serve/connections.h"
#include "serve/http.h"

namespace snug {

struct ServerOptions {
  ListenAddress address;
  std::string tls_cert;  // Paths of PEM files. Both are empty for plain HTTP.
  std::string tls_key;
  ServerLimits limits;
};

// Serves GET and HEAD until it is destroyed. Each connection has a thread, so a handler that takes
// long holds up only its own client.
class WebServer {
 public:
  using Handler = std::function<WebReply(const WebRequest&)>;

  // Throws Error if it cannot listen.
  WebServer(const ServerOptions& options, Handler handler, Log log);
  ~WebServer();

  // With the port that it got.
  std::string url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace snug
