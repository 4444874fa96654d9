#pragma once

#include <string>
#include <vector>

#include "nodes/fit.h"

namespace snug {

// A pool's nodes and how full each is, today or after a change.
struct NodePicture {
  std::string title;  // "Today"
  std::string types;  // "7 x m6i.xlarge"
  std::string cost;   // "$981 a month"
  std::vector<NodeLoad> nodes;
};

}  // namespace snug
