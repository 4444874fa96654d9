#pragma once

#include <optional>
#include <span>

#include "history/summary.h"

namespace snug {

using Days = std::span<const Day>;

// How many days after the first of them this one is.
inline int days_into(Days days, const Day& day) {
  return static_cast<int>((day.start - days.front().start) / kDay);
}

// CPU of the busiest replica, start-up included.
Distribution all_cpu(Days days, double half_life_days);

// Some days of one container, added up. Its distributions are large, so each is built on first use,
// and an Aggregate lives only while its container is worked on. Not thread-safe.
class Aggregate {
 public:
  explicit Aggregate(Days some);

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
