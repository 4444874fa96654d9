#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/inventory.h"
#include "kube/workload.h"
#include "sources/gitops/release.h"
#include "sources/read/manifests.h"
#include "sources/read/source_kind.h"

namespace snug {

// What one input gave, or one part of a long file.
struct ParsedInput {
  Inventory inventory;
  Warnings warnings;
  int objects = 0;  // Those of kinds that snug has no use for too.
  SourceUnknowns unknowns;
  std::vector<InlineRelease> releases;
  std::vector<ReleaseReference> release_references;

  // Passes over a document that is no Kubernetes object, and says so if a workload is lost.
  void add(const Doc& document, const ObjectContext& context);
  void absorb(ParsedInput other);
};

// For the objects of the file, chart or kustomization at `path`.
ObjectContext context_for(const std::string& path, const ManifestOptions& options);

// An autoscaler, LimitRange, quota or ConfigMap that names no namespace, or a variable, is applied
// along with the workloads nearest to it. This moves those of `objects` to the namespace of such
// `workloads`. `unplaced` has the keys of those that name none. Both may be the same inventory.
void place_with_workloads(Inventory& objects, const Inventory& workloads,
                          const std::set<WorkloadKey>& unplaced);

// What a program prints; nothing if there is no such program. If it fails, this throws an Error
// that is `failure` and then the program's own message.
std::optional<std::string> output_of_tool(std::vector<std::string> arguments,
                                          const std::string& failure, const std::string& next_step);

}  // namespace snug
