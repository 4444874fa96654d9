#pragma once

#include <span>

#include "sizing/draft.h"

namespace snug {

// Whether its need was measured, so that it takes part in filling. Otherwise it keeps its numbers,
// or the policy's.
bool is_sized(const Draft& draft, Resource which);

// Hands what a Fargate size has beyond `needs` to the sized containers, as far as ceilings and
// LimitRanges allow.
void fill_resource(std::span<Draft> drafts, const PodSpec& needs, Resource which, Total billed);

}  // namespace snug
