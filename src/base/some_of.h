#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/text.h"

namespace snug {

// "a, b, c, d, e and 3 more".
inline std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> named(names.begin(), names.end());
  if (names.size() <= kMostNamed) return join(named, ", ");
  named.resize(kMostNamed);
  return join(named, ", ") + " and " + std::to_string(names.size() - kMostNamed) + " more";
}

}  // namespace snug
