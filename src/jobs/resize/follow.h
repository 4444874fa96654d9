#pragma once

#include "sizing/aim.h"

namespace snug {

// The loop lowers only at a look, and there is one in each such stretch of the clock.
constexpr Seconds kBetweenLooks = 3 * kHour;

constexpr bool is_look_due(Timestamp last_look, Timestamp now) {
  return last_look / kBetweenLooks < now / kBetweenLooks;
}

// The size that the loop wants after `size`. A container that is short is raised at once. Any other
// change waits for a look, and must be over 10%. A value that is unset stays so.
Resources followed(const Resources& size, const Aim& aim, bool is_look);

}  // namespace snug
