#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

struct History;
struct InlineRelease;
struct SourceDoubts;

struct ManifestOptions {
  std::vector<std::string> paths;  // Files, folders, charts, kustomizations, or "-".
  std::vector<std::string> values;
  std::string release;         // Empty for Helm's default.
  std::string ns = "default";  // Of a release, and of objects that name none.
  std::vector<WorkloadKind> declared_kinds;
  std::string bundle;  // In place of each input's own.
  // Whether the blocks in the inline values of a release with no chart become workloads.
  bool inline_blocks = false;
  std::function<const History&()> usage;  // What those blocks are matched to. May be empty.
};

// Reads or renders everything that the paths hold. A part that fails is a failure in `warnings`,
// and the rest is still read. Throws Error only for options that cannot be used.
Inventory read_manifests(const ManifestOptions& options, Warnings& warnings,
                         SourceDoubts* doubts = nullptr);

// The releases that Applications and HelmReleases among the files declare.
std::vector<InlineRelease> find_releases(const ManifestOptions& options);

}  // namespace snug
