#pragma once

#include <string>

#include "base/os/log.h"
#include "base/time.h"

namespace snug {

enum class LogFormat : std::uint8_t { kText, kJson };

// One line, with its end, whatever the facts hold.
std::string log_line(LogFormat format, Timestamp at, LogLevel level, std::string_view event,
                     const Doc& facts);

Log standard_error_log(LogFormat format);

}  // namespace snug
