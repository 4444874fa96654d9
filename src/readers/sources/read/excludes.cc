#include "sources/read/excludes.h"

namespace snug {

bool is_excluded(const std::string& /*path*/, const ManifestOptions& /*options*/) { return false; }

}  // namespace snug
