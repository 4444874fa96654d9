#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kube/edit.h"
#include "sources/kustomize/mirror.h"

namespace snug {

// From the easiest to read to the surest.
enum class OverlayPatchForm : std::uint8_t {
  kMerge,  // It becomes the next where a merge cannot name a field.
  kJson,
  kTransformer,  // Runs after patchesJson6902, replacements and the other transformers.
};

// Puts the edits of one of `all` in a patch file beside the kustomization, and registers that. A
// patch that an earlier run made for the object is added to. Gives its path. Throws Error.
std::string add_overlay_patch(const KustomizedObject& object, const std::vector<Edit>& edits,
                              OverlayPatchForm form, const KustomizedObjects& all,
                              const std::string& kustomization_file, Drafts& drafts);

}  // namespace snug
