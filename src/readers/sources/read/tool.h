#pragma once

#include <optional>
#include <string>
#include <vector>

namespace snug {

// What a program prints; nothing if there is no such program. If it fails, this throws an Error
// that is `failure` and then the program's own message.
std::optional<std::string> output_of_tool(std::vector<std::string> arguments,
                                          const std::string& failure, const std::string& next_step);

}  // namespace snug
