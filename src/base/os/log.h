#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/doc.h"

namespace snug {

enum class LogLevel : std::uint8_t { kInfo, kWarning, kError };

// Takes one event of a program that runs all the time, from any thread. `event` is a fixed word or
// two, such as "refreshed", and `facts` a flat map.
using Log = std::function<void(LogLevel level, std::string_view event, const Doc& facts)>;

}  // namespace snug
