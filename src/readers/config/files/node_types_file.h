#pragma once

#include <string>
#include <vector>
#include "config/catalogue.h"

namespace snug {

// From a user's CSV file of the same columns. Throws an Error that names the line.
std::vector<NodeType> read_node_types(const std::string& path);

}  // namespace snug
