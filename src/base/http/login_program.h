#pragma once

#include <optional>
#include <string>

#include "base/os/process.h"
#include "base/time.h"

namespace snug {

// How long a program may take to print a login: longer where a person may be answering it.
Seconds login_time_limit(Seconds request_timeout);

// As `run_program`, but ends a program that passes `limit` and throws an Error that calls it
// `name`. One that shares the terminal's input has no limit.
std::optional<ProgramResult> run_login_program(const Program& program, const std::string& name,
                                               Seconds limit);

}  // namespace snug
