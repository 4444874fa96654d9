#pragma once

#include <string>

#include "sources/read/manifests.h"

namespace snug {

// Whether --exclude or the policy leaves out this file or folder, or a folder above it.
bool is_excluded(const std::string& path, const ManifestOptions& options);

}  // namespace snug
