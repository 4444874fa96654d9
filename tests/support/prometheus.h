#pragma once

#include <string>

#include "base/http/http.h"
#include "support/history.h"
#include "support/server_process.h"

namespace snug::testbed {

// A real Prometheus on loopback that scrapes nothing. Every failure throws.
class Prometheus {
 public:
  enum class Storage {
    kInMemory,  // Takes series of any age, in any order.
    kAsUsual,   // Compacts into blocks, so history must come an hour at a time, oldest first.
  };

  explicit Prometheus(const History& history = {}, const Arguments& flags = {},
                      Storage storage = Storage::kInMemory);

  std::string url() const { return "http://" + address_; }

  // Through the remote-write receiver, which keeps stale markers and times as they are.
  void load(const History& history);

  // A line of the server's own metrics, such as "process_cpu_seconds_total".
  double own_metric(const std::string& name) const;

 private:
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  TempFolder folder_;
  ServerProcess process_;
};

Endpoint endpoint_for(const std::string& origin);

// The body of a reply, whatever its type.
std::string download(const std::string& origin, const HttpRequest& request);

bool answers(const std::string& origin, const std::string& path);

void remote_write(const std::string& origin, const History& history);

// A request in the form that remote read and remote write share.
HttpRequest protobuf_request(const std::string& path, const std::string& message);

}  // namespace snug::testbed
