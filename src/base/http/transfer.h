#pragma once

#include <memory>
#include <string>

#include "base/http/http.h"

namespace snug {

// How one attempt at a request ended.
struct Outcome {
  enum class Kind {
    kDone,
    kRefused,      // The status was not 2xx.
    kUnreachable,  // No connection.
    kUntrusted,    // TLS could not be set up or verified.
    kStalled,
    kBroken,  // The reply was cut or corrupt.
  };
  Kind kind = Kind::kDone;
  int status = 0;
  std::string detail;  // The start of a refusal's body, or what went wrong.
  std::string redirect;
  Seconds retry_after = 0;
};

// One libcurl handle, which keeps its connection open between requests. For one thread at a time.
class Transfer {
 public:
  Transfer();
  Transfer(Transfer&&) noexcept;
  Transfer& operator=(Transfer&&) noexcept;
  ~Transfer();

  Outcome perform(const Endpoint& endpoint, const Credentials& credentials,
                  const HttpRequest& request, Receiver& receiver);

  // The two halves of `perform`, for a caller that runs the handle itself and judges its silence.
  // The receiver begins with the headers. The arguments must last until `finish`.
  void* start_stream(const Endpoint& endpoint, const Credentials& credentials,
                     const HttpRequest& request, Receiver& receiver);
  Outcome finish(int curl_code);

 private:
  struct Attempt;

  void prepare(const Endpoint& endpoint, const Credentials& credentials, const HttpRequest& request,
               Receiver& receiver);

  std::unique_ptr<Attempt> attempt_;  // Outlives the handle, which points into it.
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace snug
