#pragma once

#include <string>
#include <vector>

namespace snug {

// The whole program: runs the command line, which starts with the program's own path, reports any
// failure on standard error, and exits.
[[noreturn]] void run_command_line(const std::vector<std::string>& command_line);

}  // namespace snug
