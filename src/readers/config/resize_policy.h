#pragma once

#include <vector>

#include "config/pattern.h"

namespace snug {

// The policy's section `resize`.
struct ResizePolicy {
  std::vector<Pattern> workloads;  // These count as if they carried the annotation.
  Seconds soak = 10 * kMinute;
  Seconds cool_down = kDay;
  Seconds pending_timeout = 2 * kMinute;
  int pods_per_minute = 30;
  // A limit grows to at most this many times what the pod began with, so a leak still ends.
  int max_growth = 4;
};

}  // namespace snug
