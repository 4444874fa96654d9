#pragma once

#include <span>

#include "kube/edit.h"
#include "kube/eks/addon.h"

namespace snug {

// The add-on with its values edited. Throws Error if EKS would refuse those.
Addon with_accepted_edits(const Addon& addon, std::span<const Edit> edits);

}  // namespace snug
