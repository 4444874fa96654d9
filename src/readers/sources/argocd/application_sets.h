#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/argocd/gaps.h"
#include "sources/read/manifests.h"

namespace snug {

struct GeneratedApplication {
  Doc object;  // Each value has the line of the template that it came from.
  // It stands for any number, as one for each cluster does, or a part of it was not evaluated.
  // What is not known of it is a gap.
  bool is_open = false;
  bool lacks_patch = false;  // The `templatePatch`, which may set any value, was not evaluated.
};

struct ExpandedSet {
  std::vector<GeneratedApplication> applications;
  std::set<std::string> files;  // The real paths that the generators read.
  // What needs more than the repository, as a clause. The rest is still expanded.
  std::string unread;
};

// Runs the generators that need only the repository. Throws Error.
ExpandedSet expand_application_set(const Doc& set, const RootOfRepository& root_of,
                                   const ManifestOptions& options);

}  // namespace snug
