#pragma once

#include <span>
#include <string>

#include "sources/edit/drafts.h"

namespace snug {

class Redactor;

struct UnifiedDiff {
  std::string text;
  // Where `git apply` must run. Empty if the working folder will do.
  std::string apply_in;
  bool is_redacted = false;  // A part of a line is left out, so it cannot be applied.
};

// In git's format. Paths start at the root of the repository, as git expects from any folder in
// it. With no repository they start at the working folder, or else at the one that holds them all.
// With a `redactor` it has no unchanged lines, and the others as that shows them.
UnifiedDiff unified_diff(std::span<const FileChange> files, const std::string& working_folder,
                         const Redactor* redactor = nullptr);

}  // namespace snug
