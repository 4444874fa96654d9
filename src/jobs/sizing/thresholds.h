#pragma once

#include "sizing/advice.h"

// Where usage starts to mean something. Advice, the rules and `fix` must agree on these.
namespace snug {

// Shares of CFS periods. The last is where kube-prometheus alerts.
constexpr double kThrottledNoticeably = 0.01;
constexpr double kThrottledOften = 0.10;
constexpr double kThrottledBadly = 0.25;

// A difference that is not worth a change.
constexpr Total kNegligible{3, 4 * kMi};

constexpr Seconds kTimeToRaise = 6 * kHour;

// A peak that comes once a week can be missing from a shorter history.
constexpr int kDaysToSeeAWeek = 6;

constexpr bool is_near_limit(Bytes peak, Bytes limit) { return peak > limit * 9 / 10; }

// The loop raises a limit at this share of it, since the next sample may come too late.
constexpr double kLimitFills = 0.7;

// Samples miss the last rise before a kill, so a much lower peak can still point to the limit.
constexpr bool may_have_hit_limit(Bytes peak, Bytes limit) { return peak >= limit * 6 / 10; }

// The most memory that the container could not have done without. The kernel frees page cache
// before it kills.
inline Bytes hard_peak(const Advice& advice) {
  if (!advice.usage) return 0;
  return advice.usage->memory_unreclaimable.value_or(advice.usage->memory_max.value_or(0));
}

}  // namespace snug
