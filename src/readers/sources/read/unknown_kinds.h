#pragma once

#include <optional>

#include "base/doc.h"
#include "cluster/input_record.h"
#include "kube/object_context.h"

namespace snug {

// For an object that was not read as a workload: an unread entry if it seems to describe pods all
// the same, by a list of containers or a `resources` block at any depth.
std::optional<InputRecord> pods_in_unknown_kind(const Doc& object, const ObjectContext& context);

}  // namespace snug
