#pragma once

#include <string>
#include <vector>

#include "kube/edit.h"

// Edits of a built object, added to a patch. That is null if it is new.
namespace snug {

bool can_merge(const Doc& built, const std::vector<Edit>& edits);
Doc merge_patch_with(Doc patch, const std::string& name, const Doc& built,
                     const std::vector<Edit>& edits);

// JSON 6902 counts a list's items, so a `test` of each one's name fails the build if they move.
Doc json_patch_with(Doc patch, const Doc& built, const std::vector<Edit>& edits);

}  // namespace snug
