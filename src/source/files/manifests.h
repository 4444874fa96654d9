#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

struct ManifestOptions {
  std::vector<std::string> paths;  // Files, folders, charts, kustomizations, or "-".
  std::vector<std::string> values;
  std::string release;         // Empty for Helm's default.
  std::string ns = "default";  // Of a release, and of objects that name none.
  std::vector<WorkloadKind> declared_kinds;
};

// Reads or renders everything that the paths hold. A part that fails is a failure in `warnings`,
// and the rest is still read. Throws Error only for options that cannot be used.
Inventory read_manifests(const ManifestOptions& options, Warnings& warnings);

}  // namespace snug
