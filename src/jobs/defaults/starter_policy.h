#pragma once

#include <string>
#include <vector>

#include "sizing/advice.h"

namespace snug {

// The editor schema that a starter names, beside it.
constexpr const char* kStarterSchema = ".snug.schema.json";

// A commented policy file. Its only live figures come from the history in `advice`, which may be
// none.
std::string starter_policy(const std::vector<Advice>& advice);

}  // namespace snug
