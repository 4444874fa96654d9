#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/server_process.h"

namespace snug {

struct Fetched {
  int status = 0;                              // 0 if no reply came.
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string body;

  Doc json() const;
};

// One GET, with `headers` such as "Host: x". An https address must show the certificate `ca_pem`.
Fetched http_get(const std::string& url, const std::vector<std::string>& headers = {},
                 const std::string& ca_pem = "");

// The real `snug serve`, which ends with this object at the latest. Every failure throws, with the
// end of its log.
class Service {
 public:
  // `arguments` start with "serve" or "demo", "serve". Without --listen it takes a free port of
  // loopback. It returns once the service listens. `launcher` is a program that execs it, such as
  // {"env", "NAME=value"}.
  explicit Service(Arguments arguments, const Arguments& launcher = {});

  const std::string& url() const { return url_; }
  int port() const;
  pid_t pid() const { return process_.pid(); }

  // `target` is a path and its query.
  Fetched get(const std::string& target, const std::vector<std::string>& headers = {}) const;
  void wait_until_ready() const;
  // Until a refresh that starts after this call has ended, well or not. Not with --auth.
  void wait_for_refresh() const;
  // The value of one series, as /metrics spells it: "snug_refreshes_total". Nothing if absent.
  std::optional<double> metric(const std::string& series) const;

  std::string log() const { return process_.log(); }
  // Sends the signal and waits for the end. Gives the exit code, or 128 plus a fatal signal.
  int stop(int signal) { return process_.stop(signal); }

  std::string ca_pem;  // For TLS.

 private:
  ServerProcess process_;
  std::string url_;
};

}  // namespace snug
