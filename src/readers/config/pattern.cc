#include "config/pattern.h"

#include <fnmatch.h>

namespace snug {
namespace {

constexpr int kNoMatch = -1;

// A name outranks a glob with some letters, which outranks a bare `*`.
int closeness(const std::string& glob, const std::string& name) {
  if (fnmatch(glob.c_str(), name.c_str(), 0) != 0) return kNoMatch;
  if (glob.find_first_of("*?") == std::string::npos) return 2;
  return glob.find_first_not_of('*') == std::string::npos ? 0 : 1;
}

}  // namespace

std::optional<Pattern::Rank> Pattern::rank_for(const ContainerKey& key) const {
  const int container = closeness(parts.back(), key.container);
  if (container == kNoMatch) return std::nullopt;
  const int workload = closeness(parts[parts.size() - 2], key.workload.name);
  const int ns = closeness(parts.front(), key.workload.ns);
  if (parts.size() == 3) {
    if (workload == kNoMatch || ns == kNoMatch) return std::nullopt;
    return Rank{container, workload, ns};
  }
  if (workload != kNoMatch) return Rank{container, workload, 0};
  if (ns != kNoMatch) return Rank{container, 0, ns};
  return std::nullopt;
}

}  // namespace snug
