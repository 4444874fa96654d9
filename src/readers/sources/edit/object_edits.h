#pragma once

#include <span>

#include "kube/workload_kinds.h"
#include "sources/change.h"

namespace snug {

Path pod_spec_path(const WorkloadKind& kind);

// The edits that turn the `resources` block at `block` in `doc` from `written` into `wanted`.
// Values that are equal keep their text.
std::vector<Edit> resource_edits(const Doc& doc, const Path& block, const Resources& written,
                                 const Resources& wanted);

// A change as edits of its object: of the container in its template, of an operator's `resources`
// field, or of an injector's annotations. Throws an Error if the object has no place for it.
std::vector<Edit> object_edits(const Doc& object, const Change& change,
                               std::span<const WorkloadKind> declared_kinds);

}  // namespace snug
