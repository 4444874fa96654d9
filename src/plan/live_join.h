#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/warnings.h"
#include "model/estate.h"

// The files say what is written, and the cluster what becomes of it.
namespace snug {

struct JoinedSources {
  // The files' objects, with their live pods and surroundings, and the live workloads that a custom
  // resource, an Application or a HelmRelease among the files deploys.
  Inventory inventory;
  // From a workload that an operator makes to the custom resource that stands for it.
  std::map<WorkloadKey, WorkloadKey> renamed;
};

// A match that is in doubt, or missing, is a warning.
JoinedSources join_live(const Estate& files, const Estate& live, const Scope& scope,
                        Warnings& warnings);

// Gives each renamed workload's history to its custom resource.
void rename_history(History& history, const std::map<WorkloadKey, WorkloadKey>& renamed);

// Objects that name no namespace were read into `assumed`. If none of those runs there, this gives
// the one namespace in scope that has them, and warns if there are several.
std::optional<std::string> namespace_in_use(const Estate& files, const std::string& assumed,
                                            const Estate& live, const Scope& scope,
                                            Warnings& warnings);

}  // namespace snug
