#pragma once

#include "kube/resources.h"

// Numbers that people would write: 320Mi and 1152Mi, 45m and 450m. Steps grow with the size.
namespace snug {

std::int64_t up_to_step(Resource which, std::int64_t amount);

// The step that is nearest to `wanted` and not below `least`. So rounding comes out of the margin
// between the two, and costs next to nothing over a cluster.
std::int64_t nearest_step(Resource which, double wanted, double least);

}  // namespace snug
