#pragma once

#include <string>

#include "support/history.h"
#include "support/server_process.h"

namespace snug::testbed {

// A real single-node VictoriaMetrics on loopback that holds this history. Every failure throws.
class VictoriaMetrics {
 public:
  explicit VictoriaMetrics(const History& history, const Arguments& flags = {});

  std::string url() const { return "http://" + address_; }

 private:
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  TempFolder folder_;
  ServerProcess process_;
};

}  // namespace snug::testbed
