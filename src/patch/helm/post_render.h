#pragma once

#include "base/doc.h"

namespace snug {

// A patch that turns the rendered object into `wanted`, as kustomize's `patches` and Flux's
// `postRenderers` take it.
Doc post_render_patch(const Doc& today, const Doc& wanted);

}  // namespace snug
