#pragma once

#include <string>
#include <vector>

#include "kube/resources.h"

namespace snug {

// Why one resource keeps today's numbers where usage alone would lower them.
struct Hold {
  Resource resource = Resource::kCpu;
  std::string label;      // A few words, for a table: "under a week".
  std::string reason;     // Whole sentences: why, and when or how the cut can be made.
  std::string container;  // Empty for all of a workload's.

  bool operator==(const Hold&) const = default;
};

// The same hold of every resource.
inline void hold_all(std::vector<Hold>& holds, const std::string& label, const std::string& reason,
                     const std::string& container = "") {
  for (const Resource which : kResources) holds.push_back({which, label, reason, container});
}

}  // namespace snug
