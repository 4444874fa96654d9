#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/read/manifests.h"

namespace snug {

struct GeneratedApplication {
  // Each value has the line of the template that it came from. One that is not known holds `{{ }}`.
  Doc object;
  bool is_many = false;      // It stands for any number, as one for each cluster does.
  bool lacks_patch = false;  // The `templatePatch`, which may set anything, was not evaluated.
};

struct ExpandedSet {
  std::vector<GeneratedApplication> applications;
  std::set<std::string> files;  // The real paths that the generators read.
  // What needs more than the repository, as a clause. The rest is still expanded.
  std::string unread;
};

// Runs the generators that need only the repository. `root_of` gives the checkout's folder for a
// repository's address, or an empty string if that is another repository. Throws Error.
ExpandedSet expand_application_set(const Doc& set,
                                   const std::function<std::string(const std::string&)>& root_of,
                                   const ManifestOptions& options);

// Parses YAML in which a `{{ }}` may stand unquoted for a value or a part of one. Nothing if such a
// gap could hold keys, or if the text does not parse.
std::optional<Doc> parse_with_gaps(const std::string& text, int first_line);

}  // namespace snug
