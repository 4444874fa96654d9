#pragma once

#include <span>
#include <vector>

#include "sources/edit/drafts.h"
#include "sources/releases/release.h"

// Writing the values that an Application or a HelmRelease holds itself.
namespace snug {

// The same edits, from the object's root. Each goes to the parameter that sets that value, or else
// to the values. They are verified by reading the edited object again. Throws Error.
std::vector<Edit> object_edits_for(const Release& release, std::span<const Edit> of_values);

// Throws Error unless the object, as its source has it, holds what the edits are to replace.
void require_as_deployed(const Doc& written, const Release& release, std::span<const Edit> edits);

// For an object of a plain file. Throws Error.
void edit_in_file(const Release& release, std::span<const Edit> edits, Drafts& drafts);

}  // namespace snug
