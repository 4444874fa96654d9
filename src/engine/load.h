#pragma once

#include <map>
#include <memory>
#include <set>
#include "engine/request.h"

namespace snug {

// All that one read gave.
struct Dataset {
  std::shared_ptr<ClusterState> state = std::make_shared<ClusterState>(Inventory{}, Scope{});
  Warnings object_warnings;   // Those that were given before any server's history was read.
  ManifestOptions manifests;  // With no paths, if no files were read.
  std::shared_ptr<const Graph> graph;  // What those files deploy. Null with none.
  // Workloads of the files that name no namespace; and for those of them that run in another one,
  // which -n to give.
  std::set<WorkloadKey> unplaced;
  std::map<WorkloadKey, std::string> guessed_namespaces;
  // The newest version of MutatingAdmissionPolicy that the server offers, or empty for none.
  // Nothing if no server was asked.
  std::optional<std::string> admission_version;
  Timestamp history_as_of = 0;  // With a store: when the least current history was read.
  bool reached_prometheus = false;
  std::shared_ptr<BusiestMinutes> minutes;  // Null unless the request keeps them.
};

// The reading itself worked.
struct NoWorkloads : Error {
  using Error::Error;
};

// Reads objects and their history. It keeps nothing between calls, and any thread may call it.
// Throws Error if there is no result. What is only missing is a failure in `warnings`.
Dataset load(const Request& request, const Env& env, Warnings& warnings);

// Those that `Dataset::admission_version` can be, the newest first.
inline std::vector<std::string> admission_versions() { return {"v1", "v1beta1", "v1alpha1"}; }

}  // namespace snug
