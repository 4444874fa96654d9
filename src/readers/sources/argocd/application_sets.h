#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/read/manifests.h"

namespace snug {

struct ExpandedSet {
  std::vector<Doc> applications;  // Each value has the line of the template that it came from.
  std::set<std::string> files;    // The real paths that the generators read.
  // The generators that need more than the repository, as a clause. The others are still expanded.
  std::string unread;
};

// Runs the generators that need only the repository. `root_of` gives the checkout's folder for a
// repository's address, or an empty string if that is another repository. Throws Error.
ExpandedSet expand_application_set(const Doc& set,
                                   const std::function<std::string(const std::string&)>& root_of,
                                   const ManifestOptions& options);

}  // namespace snug
