#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "sources/change.h"
#include "sources/edit/drafts.h"

namespace snug {

// A changed line can hold more than the edit: a comment, the rest of a JSON or flow-style object,
// or an item of a list that had to be copied. This shows only the words that the edits account for.
class Redactor {
 public:
  Redactor(std::span<const Change> changes, std::span<const ChangeOutcome> outcomes,
           std::span<const FileChange> files);

  // The line as it is if all its words are known. Otherwise its sizes, with "…" for the rest.
  std::string shown(std::string_view line) const;

 private:
  void learn(const Change& change);
  void learn(const Doc& value);
  void learn_words(std::string_view text);
  bool is_known(std::string_view word, std::string_view previous) const;

  std::set<std::string, std::less<>> keys_;  // Of edited values. A number after one is shown.
  std::set<std::string, std::less<>> words_;
};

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
