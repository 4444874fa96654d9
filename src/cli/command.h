#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"
#include "report/report.h"

namespace snug {

struct Call;

struct Example {
  std::string purpose;
  std::string arguments;  // What follows the command's name.
};

// Each command is a file in commands/ and a row in command.cc.
struct Command {
  std::string name;
  std::string summary;  // One line, for the list of commands.
  std::string description;
  std::string operands;  // For the help: "NAMESPACE/WORKLOAD". Empty refuses any.
  std::vector<Example> examples;
  std::vector<FlagGroup> flags;
  // It has one of these two. The second is for a result that `report_of` shows.
  Report (*run)(Call& call) = nullptr;
  Analysis (*analyze)(Call& call) = nullptr;
  bool writes_own_file = false;     // To --out. Its report then goes to standard output.
  bool operands_are_files = false;  // Each is read as if it followed -f.

  // Its own groups, the login that goes with history, and the general one.
  std::vector<FlagGroup> all_flags() const;
  bool takes(std::string_view flag_name) const;
  Report report_on(Call& call) const;
};

const std::vector<Command>& commands();
// Those of one command, or of all. A flag comes once for each command that takes it.
std::vector<Flag> flags_of(const Command* only);
// Throws an Error with the nearest name.
const Command& command_named(const std::string& name);

}  // namespace snug
