#pragma once

#include <map>

#include "kube/workload.h"
#include "sources/read/manifests.h"

namespace snug {

// Adds what bears on the numbers of the inventory's workloads and lies in files that -f does not
// name: beside a named file, in the kustomization that builds on an input, or in a folder
// nearby. Such an object has no origin, since it is never edited, and its `bundle` says
// where it was found.
// A file that cannot be read is no failure. If it seems to scale a workload, that gets holds.
std::multimap<WorkloadKey, Hold> add_siblings(Inventory& inventory, const ManifestOptions& options);

}  // namespace snug
