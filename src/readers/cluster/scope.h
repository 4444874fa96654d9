#pragma once

#include <string>
#include <vector>

#include "kube/workload.h"

namespace snug {

// Which workloads the user asked about. It selects rows, never their history.
struct Scope {
  std::vector<std::string> namespaces;  // Empty for all.
  Selector labels;                      // Of the workload, its template or any of its pods.
  std::string pool;
  std::vector<std::string> workloads;  // As --workload names them. Empty for all.

  bool has_labels() const { return !labels.requirements.empty(); }
  // Whether it can leave out some workloads of a namespace.
  bool splits_namespaces() const { return has_labels() || !pool.empty() || !workloads.empty(); }
  // Whether it can leave out some workloads of a pool.
  bool splits_pools() const { return has_labels() || !namespaces.empty() || !workloads.empty(); }
  bool is_everything() const { return !splits_pools() && pool.empty(); }

  bool has_namespace(const std::string& ns) const;
  bool selects(const Workload& workload) const;
};

// Throws an Error, with the nearest names, if the scope names a pool that no node is in.
void require_known_pool(const Scope& scope, const Inventory& inventory);

}  // namespace snug
