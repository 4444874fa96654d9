#include "sources/reach/vendored.h"

namespace snug {

std::string why_not_own(const std::string& /*file*/) { return ""; }

}  // namespace snug
