#pragma once

#include <cstdint>
#include <vector>

#include "sources/edit/drafts.h"
#include "sources/kustomize/build.h"
#include "sources/kustomize/kustomization.h"

namespace snug {

// A document that has a part in a built object.
struct KustomizeLayer {
  enum class Kind : std::uint8_t { kResource, kMergePatch, kJsonPatch };

  Kind kind = Kind::kResource;
  PatchEntry entry;       // Its file is a real path.
  std::size_t index = 0;  // Among the documents of the file, or of the inline text.
  Doc content;
  Path root;  // Of the object in `content`, which may be a List.
};

// The object as it was written, if that is on this machine, and then each patch that may apply to
// it, in order.
std::vector<KustomizeLayer> layers_of(const KustomizedObject& object,
                                      const Kustomization& kustomization, Drafts& drafts);

// Makes the draft read as the layer's `content`. Throws Error.
void store_layer(const KustomizeLayer& layer, Drafts& drafts);

}  // namespace snug
