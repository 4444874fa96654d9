#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace snug {

struct Invocation {
  const Command* command = nullptr;  // Null if none was named.
  Flags flags;
  std::vector<std::string> operands;
  bool on_sample = false;  // It was named after `demo`.
};

// Reads the arguments in any of kubectl's spellings, with flags before or after the command.
// `help X` is `X --help`. `program` is for messages. Throws Error.
Invocation parse_arguments(const std::string& program, const std::vector<std::string>& arguments);

}  // namespace snug
