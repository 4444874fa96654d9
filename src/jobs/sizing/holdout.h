#pragma once

#include <optional>

#include "sizing/advice.h"
#include "sizing/strategy.h"

namespace snug {

// A container's days, cut in two. No day is in both.
struct Split {
  Days learn;
  Days test;
  Timestamp cut = 0;
};

// The whole days between a container's first and last sample.
int whole_days(const Summary& summary);

// A week to learn from if there are 8 whole days, or else half of them.
int days_to_learn(int whole_days);

// Cuts at the midnight that completes `learn_days` from the first sample, and tests on the days
// that the week after that time touches. Nothing if either part lacks CPU or memory.
std::optional<Split> split_days(const Summary& summary, int learn_days);

// The split for one container alone.
std::optional<Split> own_split(const Summary& summary);

Score score(const Size& size, const Aggregate& test);

}  // namespace snug
