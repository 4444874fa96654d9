#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "history/summary.h"

namespace snug {

// What a container had and what the service advised, from `at` until the next point.
struct TrailPoint {
  Timestamp at = 0;
  Resources current;
  std::optional<Resources> suggested;

  bool operator==(const TrailPoint&) const = default;
};

// A container's points, the oldest first. Its first point stays, and after that a day keeps only
// its last. Safe from any thread.
using TrailOf = std::function<std::vector<TrailPoint>(const ContainerKey&)>;

}  // namespace snug
