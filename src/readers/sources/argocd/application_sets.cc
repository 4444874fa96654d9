#include "sources/argocd/application_sets.h"

namespace snug {

ExpandedSet expand_application_set(
    const Doc& /*set*/, const std::function<std::string(const std::string&)>& /*root_of*/,
    const ManifestOptions& /*options*/) {
  return {.unread = "its generators"};
}

}  // namespace snug
