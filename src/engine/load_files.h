#pragma once

#include "cluster/snapshot/snapshot_file.h"
#include "engine/load.h"

namespace snug {

// Sources from files, seen together with what lies beside them and with what runs.

// What else is open. A cluster outranks a snapshot, and both may be null.
struct BesideFiles {
  Cluster* cluster = nullptr;
  SnapshotFile* snapshot = nullptr;
  std::function<History()> read_usage;
  std::function<void(Inventory&, const Scope&)> add_stored_evictions;
};

// What a later read of history must know.
struct LoadedFiles {
  bool has_history = false;          // Usage files are read with the manifests.
  std::optional<ClusterState> live;  // What the files were joined with.
  std::map<WorkloadKey, WorkloadKey> renamed;
};

// Fills `data`. To files, a cluster or a snapshot adds what only running objects show, and the
// workloads that they deploy through an operator, Argo CD or Flux.
LoadedFiles load_files(const Request& request, const BesideFiles& beside, Dataset& data,
                       Warnings& warnings);

}  // namespace snug
