#pragma once

#include "base/doc.h"

namespace snug {

// A patch that turns the rendered object into `wanted`, as kustomize's `patches` and Flux's
// `postRenderers` take it. It is a merge, or else a list of operations, and holds only what
// differs.
Doc post_render_patch(const Doc& today, const Doc& wanted);

}  // namespace snug
