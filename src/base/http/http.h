#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/os/env.h"
#include "base/time.h"
#include "base/url.h"

namespace snug {

struct Credentials {
  std::string bearer_token;
  std::string username;
  std::string password;
  std::string certificate_pem;
  std::string key_pem;
  std::vector<std::string> headers;  // "Name: value". The values are secret.
  // "REGION:SERVICE" signs with AWS's SigV4. The username and password are then the access key.
  std::string aws_scope;

  bool operator==(const Credentials&) const = default;
};

// Gives the credentials for the next request, from any thread. `refused` is set after a 401, to
// the credentials that got it.
using Login = std::function<Credentials(const Credentials* refused)>;

// A server and how to talk to it.
struct Endpoint {
  std::string name;  // For messages: "the API server".
  Url url;
  Login login;
  std::vector<std::string> headers;
  std::string ca_pem;  // Empty trusts the system's authorities.
  bool skip_tls_verify = false;
  std::string tls_server_name;
  std::string proxy_url;  // Empty follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
  Seconds stall_timeout = 20;
  std::string reach_hint;  // The next step when it cannot be reached,
  std::string login_hint;  // and when it refuses the login.
  Env env;
  // Asked about once a second, from any thread. True ends a request with an HttpError.
  std::function<bool()> is_abandoned;
};

struct HttpRequest {
  std::string path;  // Added to the endpoint's own.
  QueryParameters query;
  std::vector<std::string> headers;
  std::string body;  // Makes it a POST.
  bool accept_gzip = true;
  std::string method;  // In place of POST, for a write: "PATCH".
};

// Takes a successful reply as it arrives. After a fault the request is repeated, and `begin` is
// called again.
class Receiver {
 public:
  virtual ~Receiver() = default;
  virtual void begin(std::string_view content_type) = 0;
  virtual void receive(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

// Thrown by a Receiver when a reply is cut or corrupt, to have the request repeated.
class DamagedReply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A request that failed for good.
class HttpError : public Error {
 public:
  HttpError(int status, const std::string& cause, const std::string& next_step)
      : Error(cause, next_step), status_(status) {}

  // The HTTP status, or 0 if no whole reply came.
  int status() const { return status_; }

 private:
  int status_;
};

// Sends requests to one endpoint, from any thread, and retries passing faults. Once lasting faults
// have used up its retry budget it stops retrying, so that a dead server costs seconds in all.
// Redirects are never followed, so credentials cannot reach another host.
class HttpClient {
 public:
  explicit HttpClient(Endpoint endpoint);
  ~HttpClient();

  // "Prometheus at http://host:9090", without any login.
  std::string describe() const;
  const Env& env() const;

  // Both throw HttpError for anything but a 2xx reply.
  void stream(const HttpRequest& request, Receiver& receiver);
  // Also refuses a reply that is not a JSON object, such as a proxy's login page.
  std::string fetch_json(const HttpRequest& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace snug
