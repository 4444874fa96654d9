#pragma once

#include <memory>
#include <string>
#include <vector>
#include "config/policy.h"
#include "engine/load.h"
#include "fix/result.h"
#include "sources/edit/drafts.h"

namespace snug {

struct FixRequest {
  FixOptions options;
  std::string patch_folder;
  std::string kubeconfig;         // If the user named one, so do the commands.
  bool is_passed_around = false;  // The result may quote nothing of the sources.
};

// It points into the Dataset.
struct DraftedFix : FixResult {
  // The state without the history of workloads whose sources are shared. Null if none is.
  std::unique_ptr<ClusterState> reduced;
  std::vector<FileChange> drafts;  // What `save_fix` writes.
};

// Plans the changes, makes them in drafts of their sources, and verifies each by rendering. It
// reads the sources and writes nothing. Throws Error.
DraftedFix draft_fix(const Dataset& data, const Policy& policy, const FixRequest& request,
                     Warnings& warnings);

// Writes all the drafts or none. Throws Error, also if a file has changed since `read_from`.
void save_fix(const DraftedFix& result, const Dataset& data, const FixRequest& request,
              WallTime read_from, const std::function<void(const std::string& path)>& on_saved);

}  // namespace snug
