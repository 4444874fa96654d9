#pragma once

#include "source/files/harvest.h"
#include "source/files/inputs.h"

namespace snug {

// Reads a YAML or JSON file, a long one on every core. Throws Error if none of it can be read.
Harvest read_plain_file(const Input& input, const ManifestOptions& options);

}  // namespace snug
