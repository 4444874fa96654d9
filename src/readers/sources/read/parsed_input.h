#pragma once

#include "base/warnings.h"
#include "kube/inventory.h"
#include "sources/gitops/locate.h"
#include "sources/read/doubts.h"
#include "sources/read/manifests.h"

namespace snug {

// What one input gave, or one stretch of a long file.
struct ParsedInput {
  Inventory inventory;
  Warnings warnings;
  int objects = 0;  // Those of kinds that snug has no use for too.
  SourceDoubts doubts;
  std::vector<InlineRelease> releases;
  std::vector<ReleaseHelper> release_helpers;

  // Passes over a document that is no Kubernetes object, and says so if a workload is lost.
  void add(const Doc& document, const ObjectContext& context);
  void absorb(ParsedInput other);
};

// For the objects of the file, chart or kustomization at `path`.
ObjectContext context_for(const std::string& path, const ManifestOptions& options);

}  // namespace snug
