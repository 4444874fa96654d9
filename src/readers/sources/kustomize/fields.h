#pragma once

#include <optional>
#include <vector>

#include "kube/edit.h"

// The fields in which a built object must change.
namespace snug {

// One edit for each value that differs. A list that loses an item, or gains one with no name, is
// one value.
std::vector<Edit> field_edits(const Doc& built, const Doc& wanted);

// Where `built` is not as `wanted`, if anywhere. Two side effects of a patch, which mean nothing to
// a cluster, pass: it drops nulls, and leaves an empty map where it removed the last key.
std::optional<Path> first_mismatch(const Doc& wanted, const Doc& built,
                                   const std::vector<Edit>& edits);

// Whether a strategic merge patch can name the field alone. It replaces most lists whole.
bool merges_at(const Doc& object, const Path& path);

}  // namespace snug
