#pragma once

#include "model/advice.h"

// Where usage starts to mean something. Advice, the rules and `fix` must agree on these.
namespace snug {

// Shares of CFS periods. The last is where kube-prometheus alerts.
constexpr double kThrottledNoticeably = 0.01;
constexpr double kThrottledOften = 0.10;
constexpr double kThrottledBadly = 0.25;

// A memory peak that comes once a week can be missing from a shorter history.
constexpr int kDaysToSeeAWeek = 6;

constexpr bool is_near_limit(Bytes peak, Bytes limit) { return peak > limit * 9 / 10; }

// Samples miss the last rise before a kill, so a much lower peak can still point to the limit.
constexpr bool may_have_hit_limit(Bytes peak, Bytes limit) { return peak >= limit * 6 / 10; }

// In a Guaranteed pod, whole cores may be the container's own, and then it is not throttled.
inline bool may_have_own_cores(const Amount& cpu_limit, const Advice& advice) {
  return cpu_limit > 0 && *cpu_limit % kCore == 0 && advice.evidence.throttled < kThrottledOften;
}

}  // namespace snug
