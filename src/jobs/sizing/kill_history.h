#pragma once

#include <vector>

#include "sizing/draft.h"

namespace snug {

// The container's kills from history and from its pods' status, each once, in order of time. Each
// has the limit that was in force then, or none if that cannot be told.
std::vector<Kill> find_kills(const Draft& draft);

// The highest sample of memory up to that time, or of all if the time is 0. 0 if there is none.
Bytes peak_until(const Draft& draft, Timestamp at);

}  // namespace snug
