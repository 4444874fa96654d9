#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/inventory.h"
#include "kube/workload.h"

namespace snug {

struct History;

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

// What the files leave open, and a cluster could settle.
struct SourceUnknowns {
  // Workloads and releases that are in their namespace only for want of another.
  std::set<WorkloadKey> unplaced;
  // Of workloads whose autoscaler may be set in something that was not read.
  std::multimap<WorkloadKey, Hold> holds;
};

// Reads or renders everything that the paths hold. A part that fails is a failure in `warnings`,
// and the rest is still read. Throws Error only for options that cannot be used.
Inventory read_manifests(const ManifestOptions& options, Warnings& warnings,
                         SourceUnknowns* unknowns = nullptr);

// Adds what bears on the numbers of the inventory's workloads and lies in files that -f does not
// name: beside a named file, in the kustomization that builds on an input, or in a folder
// nearby. Such an object has no origin, since it is never edited, and its `bundle` says
// where it was found.
// A file that cannot be read is no failure. If it seems to scale a workload, that gets holds.
std::multimap<WorkloadKey, Hold> add_related_objects(Inventory& inventory,
                                                     const ManifestOptions& options);

}  // namespace snug
