#pragma once

#include <string>
#include <vector>

#include "model/advice.h"

namespace snug {

// What one strategy makes of a container.
struct Opinion {
  std::string strategy;
  Advice advice;
};

// One container of `explain`.
struct Explanation {
  Opinion chosen;
  std::vector<Opinion> others;
  const Summary* summary = nullptr;  // Null with no history. It points into the Estate.
};

}  // namespace snug
