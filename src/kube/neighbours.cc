#include "kube/neighbours.h"

#include <limits>

namespace snug {

std::size_t nearness(const Meta& one, const Meta& other) {
  if (one.bundle == other.bundle) return std::numeric_limits<std::size_t>::max();
  const std::string first = one.bundle + "/";
  const std::string second = other.bundle + "/";
  return std::count(first.begin(), std::ranges::mismatch(first, second).in1, '/');
}

}  // namespace snug
