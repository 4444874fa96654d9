#pragma once

#include <span>
#include <string>
#include <vector>

#include "kube/meta.h"
#include "kube/workload_kinds.h"

namespace snug {

// What an object's surroundings say about it.
struct ObjectContext {
  std::string kind;  // For the items of a typed list, which have none.
  std::string ns = "default";
  std::string file;                      // Empty for an object from a cluster.
  std::vector<std::string> patch_files;  // Those that a `Doc::patch()` counts, from 1.
  std::string bundle;
  std::string rendered_as;
  std::span<const WorkloadKind> declared_kinds;

  // Where a part of the object was written.
  Origin origin_of(const Doc& part) const {
    if (file.empty()) return {};
    return {part.patch() == 0 ? file : patch_files[part.patch() - 1], part.line()};
  }
};

}  // namespace snug
