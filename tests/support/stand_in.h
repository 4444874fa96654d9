#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/certificate.h"

namespace snug {

struct SeenRequest {
  std::string method;
  std::string path;
  std::string target;                             // The path and query as they were sent.
  std::map<std::string, std::string> parameters;  // From the query and from a form body.
  std::map<std::string, std::string> headers;     // By lower-case name.
  std::string body;

  // Each is empty when absent.
  std::string parameter(const std::string& name) const;
  std::string header(const std::string& name) const;
};

enum class Delivery {
  kWhole,
  kUntilClosed,  // With no length: only the end of the connection ends the body.
  kReset,        // Nothing but a TCP reset.
  kSilence,      // Nothing at all, until the client leaves.
  kStall,        // The body, but never its end.
  kTrickle,      // A byte at a time, and never the end.
};

struct StandInReply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  std::optional<std::size_t> cut_after;  // Drops the connection after this many bytes of the body.
  Delivery delivery = Delivery::kWhole;
  // In place of `body`, a stream such as a watch. It is called until the client leaves, and should
  // give the next piece, or else an empty one, within a second.
  std::function<std::string()> next_piece;
};

struct StandInTls {
  Certificate certificate;
  std::string client_ca_pem;  // If set, a client must show a certificate.
};

// An HTTP or HTTPS server on loopback, for faults and for services that cannot run in a test.
// `handler` is called on the server's threads, perhaps on several at once. Each open stream takes
// one of them.
class StandIn {
 public:
  using Handler = std::function<StandInReply(const SeenRequest&)>;

  explicit StandIn(Handler handler, const std::optional<StandInTls>& tls = std::nullopt,
                   int threads = 8);
  ~StandIn();

  int port() const;
  std::string url() const;  // http://127.0.0.1:PORT
  std::vector<SeenRequest> requests() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Passes a request on, which makes a stand-in a proxy in front of a real server.
StandInReply forward(const SeenRequest& request, const std::string& origin,
                     const std::string& ca_pem = "");

}  // namespace snug
