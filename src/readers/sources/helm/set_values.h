#pragma once

#include <span>
#include <string>

namespace snug {

// Helm quotes a value that a schema or a template refuses, and one of --set may be a password. This
// hides those, but for ones too short to be told from the message's own words.
std::string without_set_values(std::string message, std::span<const std::string> sets);

}  // namespace snug
