#pragma once

#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"

namespace snug {

// "a, b, c, d, e and 3 more".
template <typename Range = std::set<std::string>>
std::string some_of(const Range& names, std::size_t most = 5) {
  if (names.size() <= most) return join(names, ", ");
  const std::vector<std::string> named(names.begin(), std::next(names.begin(), most));
  return join(named, ", ") + " and " + std::to_string(names.size() - most) + " more";
}

}  // namespace snug
