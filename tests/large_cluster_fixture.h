#pragma once

#include <string>

#include "support/temp_folder.h"

namespace snug {

// Writes the snapshot of a generated cluster, and returns its path. It has a pod for every two
// containers, one pool with a node for every ten, and several findings for each. Every container
// has 14 days of history whose hours are noise, which is the hardest kind to compress.
std::string write_large_snapshot(const TempFolder& folder, int containers);

}  // namespace snug
