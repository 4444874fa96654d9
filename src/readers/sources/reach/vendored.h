#pragma once

#include <string>

namespace snug {

// Why an edit of this file would not last, as a clause: "is generated", "is vendored". Empty if it
// is the team's own. The path is real.
std::string why_not_own(const std::string& file);

}  // namespace snug
