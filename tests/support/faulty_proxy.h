#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "support/stand_in.h"

namespace snug::testbed {

// One way to spoil a real server's reply.
struct Fault {
  std::string name;
  std::function<void(StandInReply&)> spoil;
  bool needs_checksums = false;  // Only streamed remote read can tell.
};

// What can befall any reply.
const std::vector<Fault>& all_faults();
// Throws if there is none of that name.
const Fault& fault_named(const std::string& name);

// Whether a request's address or body has the text, however it is encoded.
bool mentions(const SeenRequest& request, const std::string& text);

// A loopback proxy in front of a real server, which spoils the replies to some requests.
class FaultyProxy {
 public:
  struct Plan {
    std::string origin;
    std::function<bool(const SeenRequest&)> aim;
    Fault fault;
    bool lasting = false;  // Otherwise it strikes two requests, and spares their repeats.
    std::function<void()> on_strike;
  };

  explicit FaultyProxy(Plan plan);

  std::string url() const { return server_.url(); }
  int strikes() const;

 private:
  StandInReply answer(const SeenRequest& request);
  bool strikes_now(const SeenRequest& request);

  Plan plan_;
  mutable std::mutex mutex_;
  std::set<std::string> struck_;
  int strikes_ = 0;
  StandIn server_;  // Last, because its threads use the rest.
};

}  // namespace snug::testbed
