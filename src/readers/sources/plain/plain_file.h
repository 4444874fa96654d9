#pragma once

#include "sources/read/inputs.h"
#include "sources/read/parsed_input.h"

namespace snug {

// Reads a YAML or JSON file, a long one on every core. Throws Error if none of it can be read.
ParsedInput read_plain_file(const Input& input, const ManifestOptions& options);

}  // namespace snug
