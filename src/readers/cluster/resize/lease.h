#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "base/doc.h"
#include "base/http/http.h"

namespace snug {

// A coordination.k8s.io Lease, held as client-go's leader election holds one.
class Lease {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kBetweenRenewals{2};

  Lease(std::string ns, std::string name, std::string identity)
      : ns_(std::move(ns)), name_(std::move(name)), identity_(std::move(identity)) {}

  // Takes it if it is free or has expired, or renews it. From one thread. Both throw Error.
  void renew(HttpClient& api_server);
  void release(HttpClient& api_server);

  // These two are safe from any thread. It stops being held before another can take it.
  bool is_held() const { return Clock::now() < held_until_.load(); }
  // By the annotation snug/resize on the Lease.
  bool is_paused() const { return is_paused_; }

  std::string text() const { return ns_ + "/" + name_; }

 private:
  std::optional<Doc> read(HttpClient& api_server) const;
  // False if another has written it first.
  bool write(HttpClient& api_server, Doc lease, const Doc& spec) const;

  std::string ns_;
  std::string name_;
  std::string identity_;
  std::string seen_spec_;
  Clock::time_point seen_since_;  // Expiry goes by our own clock.
  std::atomic<Clock::time_point> held_until_;
  std::atomic<bool> is_paused_ = false;
};

}  // namespace snug
