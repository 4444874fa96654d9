#pragma once

#include <functional>
#include <span>
#include <string>

#include "sources/kustomize/layers.h"

namespace snug {

// Makes one edit of `built` in the layer that sets the field, or for a new field in the one that
// sets those around it. Gives that layer, or null if none that is the overlay's own will do. Only
// a build can tell whether the choice was right. Throws Error.
const KustomizeLayer* edit_in_place(std::span<KustomizeLayer> layers, const Doc& built,
                                    const Edit& edit,
                                    const std::function<bool(const std::string& file)>& is_own);

}  // namespace snug
