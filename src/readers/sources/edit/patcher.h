#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/error.h"
#include "cluster/cluster_state.h"
#include "sources/change.h"
#include "sources/edit/drafts.h"
#include "sources/read/manifests.h"

namespace snug {

struct Addon;

struct PatchInput {
  const ClusterState& state;
  const ManifestOptions& sources;  // No paths if -f was not given.
  const Addon* addon = nullptr;
  std::string patch_folder = "snug-patches";  // For the patches of live objects.
  std::string kubeconfig;                     // If a flag named one, so do the commands.
  // The user asked for CPU limits to go, so one goes even if an unseen chart may have its own.
  bool removes_limits_unseen = false;
  bool is_passed_around = false;  // The outcomes may quote nothing of the sources.
};

// Edits one kind of source. Each is a folder here and a row in patcher.cc, and a change goes to the
// first that claims it.
struct Patcher {
  std::function<bool(const Change&, const PatchInput&)> claims;
  // Gives one outcome for each change, in order. Only edits that it has verified stay in `drafts`.
  // What it cannot do is an outcome, not an Error.
  std::function<std::vector<ChangeOutcome>(std::span<const Change* const>, const PatchInput&,
                                           Drafts&)>
      apply;
};

ChangeOutcome left_because(const Error& error);

// Why the others of its group are left alone, as a sentence.
std::string tied_to(const Change& left);

// One outcome for each change, in order. A group is edited whole or not at all.
std::vector<ChangeOutcome> make_changes(std::span<const Change> changes, const PatchInput& input,
                                        Drafts& drafts);

}  // namespace snug
