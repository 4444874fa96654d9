#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sources/edit/patcher.h"

namespace snug {

// Whether a kustomization built it. Its `bundle` is then that folder.
bool is_kustomized(const Meta& object);

// What is wanted of one object that a kustomization builds.
struct BuiltEdit {
  const Meta* object = nullptr;  // Its bundle, kind, namespace and name say which.
  // Gets the object as it is built with the drafts and the edits before this one, and gives edits
  // from its root. It is called once, and may throw Error.
  std::function<std::vector<Edit>(const Doc& built)> edits;
};

// Puts each edit in the file that sets the value, or in a patch of the overlay if that file is
// shared. It builds again to verify them, so give all that you have in one call. One outcome for
// each, in order; only what was verified stays in `drafts`.
std::vector<ChangeOutcome> edit_kustomized(std::span<const BuiltEdit> wanted,
                                           const SourceTree& sources, Drafts& drafts);

}  // namespace snug
