#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sources/read/manifests.h"

namespace snug {

// Another way in which an edited file is deployed.
struct ReachedEnvironment {
  std::string name;                  // "overlays/prod", "the Application shop"
  ManifestOptions sources;           // What reads it.
  std::string unreadable;            // Why it cannot be judged by that, as a clause. Else empty.
  bool may_be_partial = false;       // Others build on it, so it need not build by itself.
  bool points_at_cpu_limit = false;  // By its path, so the build fails without it.
};

inline ReachedEnvironment environment_at(std::string name, std::vector<std::string> paths,
                                         const std::string& ns, const ManifestOptions& own) {
  return {std::move(name),
          {.paths = std::move(paths),
           .ns = ns.empty() ? own.ns : ns,
           .declared_kinds = own.declared_kinds}};
}

}  // namespace snug
