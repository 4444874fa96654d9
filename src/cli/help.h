#pragma once

#include <string>

#include "cli/command.h"
#include "report/format.h"

namespace snug {

constexpr const char* kPurpose =
    "snug says what each Kubernetes container should request, from its own history. It changes "
    "nothing unless a flag says so.";

// `program` is how the user calls it: "snug" or "kubectl snug".
std::string program_help(const std::string& program, const Terminal& terminal);
std::string command_help(const std::string& program, const Command& command,
                         const Terminal& terminal);

}  // namespace snug
