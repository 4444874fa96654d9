#pragma once

#include <optional>
#include <string>
#include <vector>

namespace snug {

struct Program {
  std::vector<std::string> arguments;    // The first is looked up on the PATH. No shell is used.
  std::vector<std::string> environment;  // NAME=value, on top of this process's own.
  bool share_input = false;              // Otherwise its standard input is empty.
  bool share_errors = false;             // Otherwise its standard error is captured.
  std::string folder;                    // Where it runs. Empty for the working folder.
  std::optional<int> most_seconds;       // After which it is ended, with an Error.
};

struct ProgramResult {
  int status = 0;  // 128 + the signal, if one ended it.
  std::string output;
  std::string errors;
};

// Runs a program to its end. Gives nothing if there is no such program; throws Error if it is there
// but cannot be started, or writes too much.
std::optional<ProgramResult> run_program(const Program& program);

}  // namespace snug
