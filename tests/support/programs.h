#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "base/os/process.h"
#include "support/concatenate.h"

namespace snug {

using Arguments = std::vector<std::string>;

// A path in the repository, and one in the folder that this program was built into.
std::string source_path(const std::string& relative);
std::string built_path(const std::string& name);

// Looks in .tools/bin, where scripts/install-servers puts programs, and then on the PATH.
std::optional<std::string> find_program(const std::string& name);
// As find_program, but throws if there is none.
std::string program_path(const std::string& name);

// What a program prints. Throws, with its standard error, unless it succeeds.
std::string output_of(const Arguments& arguments);
bool succeeds(const Arguments& arguments);

struct SnugResult : ProgramResult {
  // The output, parsed. Throws, with the standard error, if it is anything but one JSON document.
  Doc json() const;
};

// Runs the real binary. `environment` holds NAME=value entries.
SnugResult run_snug(const Arguments& arguments, const std::vector<std::string>& environment = {});

}  // namespace snug

// Skips the test unless the program is there. The run then says so, and under CI it fails.
#define SKIP_WITHOUT(program) \
  if (!::snug::find_program(program)) GTEST_SKIP() << "needs " << (program)
