#pragma once

#include <vector>

#include "sources/gitops/release.h"

namespace snug {

// The edits of the release's object after which its values are `wanted`. Each goes to the parameter
// that sets that value, or else to the inline values. They are verified by reading the edited
// object again. Throws Error.
std::vector<Edit> edits_for_values(const InlineRelease& release, const Doc& wanted);

// The document, or the List that holds it, with those edits made. Nothing if it is another object,
// or has other values by now.
std::optional<Doc> with_release_edited(const Doc& document, const InlineRelease& release,
                                       const std::vector<Edit>& edits);

}  // namespace snug
