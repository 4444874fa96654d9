#pragma once

#include <string>

#include "sources/edit/patcher.h"

namespace snug {

// The object in a cluster that takes a change.
struct LiveObject {
  std::string ns;
  std::string kind;
  std::string group;  // Empty for a built-in kind, and where it is unknown.
  std::string name;
  // As much of it as snug knows, from a snapshot too: its containers or its policies, in order.
  Doc outline;
  bool is_custom = false;
  bool is_operated = false;  // The order of its lists is unknown.
};

// Where an operator makes the workload, it is the operator's resource. Throws an Error if no patch
// would be taken, or none would last.
LiveObject live_object_for(const Change& change, const PatchInput& input);

}  // namespace snug
