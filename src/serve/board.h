#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "engine/analysis.h"

namespace snug {

// The one warning that every viewer gets.
constexpr const char* kSampledWarning =
    "with no Prometheus to read, the service samples the metrics API. A peak between two samples "
    "is unseen.";

// The result of one refresh. It never changes.
struct Answer {
  std::shared_ptr<const Analysis> analysis;
  Warnings warnings;
  // When the older of its objects and its history was read. The answer's age counts from here.
  Timestamp as_of = 0;
  bool has_all_objects = false;
  bool has_prometheus = false;
};

struct ServiceStatus {
  std::shared_ptr<const Answer> answer;  // Null until there is one.
  // Why the last refresh failed, in whole or in part. It may name any namespace. Empty if it
  // worked.
  std::string failure;
  std::int64_t refreshes = 0;  // Failed ones too.
  std::int64_t failures = 0;
  double last_refresh_seconds = 0;
  std::int64_t store_bytes = 0;
};

// Where the loop posts its status, and requests read it. Safe from any thread.
class Board {
 public:
  ServiceStatus read() const {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  void post(ServiceStatus status) {
    const std::lock_guard lock(mutex_);
    std::swap(status_, status);
  }

 private:
  mutable std::mutex mutex_;
  ServiceStatus status_;
};

}  // namespace snug
