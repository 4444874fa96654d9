#pragma once

#include <ctime>
#include "base/time.h"

namespace snug {

inline Timestamp now() { return std::time(nullptr); }

}  // namespace snug
