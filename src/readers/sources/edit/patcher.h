#pragma once

#include <span>
#include <vector>

#include "base/error.h"
#include "cluster/cluster_state.h"
#include "kube/workload_kinds.h"
#include "sources/change.h"
#include "sources/edit/drafts.h"
#include "sources/read/source_tree.h"

namespace snug {

struct Addon;

struct PatchInput {
  const ClusterState& state;
  const SourceTree& sources;  // No paths if -f was not given.
  const Addon* addon = nullptr;
  std::string patch_folder = "snug-patches";  // For the patches of live objects.
  std::string kubeconfig;                     // If a flag named one, so do the commands.
  // The user asked for CPU limits to go, so one goes even if an unseen chart may have its own.
  bool removes_limits_unseen = false;
  bool is_passed_around = false;  // The outcomes may quote nothing of the sources.
};

ChangeOutcome left_because(const Error& error);

// Why the others of its group are left alone, as a sentence.
std::string tied_to(const Change& left);

// One outcome for each change, in order. A group is edited whole or not at all.
std::vector<ChangeOutcome> make_changes(std::span<const Change> changes, const PatchInput& input,
                                        Drafts& drafts);

// An HPA scales at request × target, and the two may lie in different files. No order of two
// replacements is safe if CPU falls while memory rises. So this gives the files with only the
// raises of requests and targets: with those written first, no moment has a product that is under
// both today's and the new one. Empty if nothing is at stake. Throws Error.
std::vector<FileChange> raises_first(std::span<const Change> changes,
                                     std::span<const ChangeOutcome> outcomes,
                                     const PatchInput& input);

// What the kinds of source share.

// Throws Error if the value is written as a variable that the object's deployer fills in.
void refuse_variable(const Meta& object, const Doc& written);

Path pod_spec_path(const WorkloadKind& kind);

// Of a container's entry, from its pod spec.
inline Path container_path(Role role, const std::string& name) {
  return {{role == Role::kApp ? "containers" : "initContainers"}, {.key = "name", .item = name}};
}

// The edits that turn the `resources` block at `block` in `doc` from `written` into `wanted`.
// Values that are equal keep their text.
std::vector<Edit> resource_edits(const Doc& doc, const Path& block, const Resources& written,
                                 const Resources& wanted);

// A change as edits of its object: of the container in its template, of an operator's `resources`
// field, or of an injector's annotations. Throws an Error if the object has no place for it.
std::vector<Edit> object_edits(const Doc& object, const Change& change,
                               std::span<const WorkloadKind> declared_kinds);

}  // namespace snug
