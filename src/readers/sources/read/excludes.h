#pragma once

#include <string>
#include <vector>

#include "sources/read/manifests.h"

namespace snug {

// The pattern as it starts from each of `folders`. A path that a shell has completed, such as
// "./old" or "../deploy/old", means that path.
std::vector<Exclusion> exclusions_for(const std::string& glob,
                                      const std::vector<std::string>& folders);

// Whether --exclude or the policy leaves out this file or folder, or a folder above it.
bool is_excluded(const std::string& path, const ManifestOptions& options);

}  // namespace snug
