#include "resize/follow.h"

#include <algorithm>
#include <cstdlib>

#include "sizing/thresholds.h"

namespace snug {

Resources followed(const Resources& size, const Aim& aim, bool is_look) {
  Resources next = size;
  for (const ValueName value : kValueNames) {
    const Amount& has = size[value];
    const Amount& wanted = aim.wanted[value];
    if (!(has > 0) || !(wanted > 0)) continue;
    const bool is_short = has < std::min(aim.least[value], wanted);
    const bool matters =
        std::abs(*wanted - *has) > std::max(*has / 10, kNegligible[value.resource]);
    const bool may_fall =
        !aim.is_held(value.resource) &&
        (value != ValueName{Resource::kMemory, true} || aim.may_lower_memory_limit);
    if (is_short || (is_look && matters && (wanted > has || may_fall))) next[value] = wanted;
  }
  return next;
}

}  // namespace snug
