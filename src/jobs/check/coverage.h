#pragma once

#include <array>
#include <span>

#include "check/check.h"

namespace snug {

// How many containers have a request and a limit, and where they get them.
struct Coverage {
  // For one resource, a container is in exactly one of these.
  enum State : std::uint8_t { kBoth, kRequestOnly, kLimitOnly, kDefaulted, kPodLevel, kNone };

  std::int64_t workloads = 0;
  std::int64_t containers = 0;  // App containers and sidecars, which `states` counts.
  std::int64_t injected = 0;
  std::int64_t inits = 0;
  std::int64_t bounded_inits = 0;
  PerResource<std::array<std::int64_t, kNone + 1>> states;

  void add(const Coverage& cluster);
};

// What inline values lack may be in their chart, so they say too little of any container.
bool is_inline_values(const CheckedWorkload& workload);

Coverage coverage_of(std::span<const CheckedWorkload> workloads);

}  // namespace snug
