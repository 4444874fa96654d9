#pragma once

#include <optional>
#include <span>

#include "model/summary.h"

namespace snug {

using Days = std::span<const Day>;

// CPU of the busiest replica, start-up included.
Distribution all_cpu(Days days, double half_life_days);

// Some days of one container, added up. Its distributions are large, so each is built on first use,
// and a Stretch lives only while its container is worked on. Not thread-safe.
class Stretch {
 public:
  explicit Stretch(Days some);

  // In both, all days weigh alike.
  const Distribution& cpu() const;
  const Distribution& memory() const;

  Days days;
  PerResource<int> minutes;
  int runs = 0;
  int short_runs = 0;
  Bytes memory_peak = 0;

 private:
  mutable PerResource<std::optional<Distribution>> built_;
};

}  // namespace snug
