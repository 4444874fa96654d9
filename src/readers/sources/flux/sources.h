#pragma once

#include <string>

#include "sources/graph/deployers.h"

namespace snug {

// The folder at a path of a GitRepository, an OCIRepository, a Bucket or an ExternalArtifact. Empty
// if this checkout is not that source, or lacks the folder.
std::string folder_in_source(const Declared& deployer, const Doc& source_ref,
                             const std::string& path, const References& references);

}  // namespace snug
