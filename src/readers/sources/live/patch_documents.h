#pragma once

#include <span>

#include "kube/edit.h"

namespace snug {

// A merge patch. Only a strategic one may have edits that run through a list's named item.
Doc merge_patch(std::span<const Edit> edits);

// The operations of a JSON patch (RFC 6902). `outline` is what is known of the object: a map that
// it lacks is made, and a named item is tested before it is edited. An index is taken on trust.
Doc json_patch(Doc outline, std::span<const Edit> edits);

}  // namespace snug
