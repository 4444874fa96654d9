#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/read/manifests.h"

namespace snug {

// Both give paths from `root`, which is real. Here a `*` stays within one name, and hidden folders
// are left out.
std::vector<std::string> folders_matching(const std::string& root, const std::string& pattern);
// As `git ls-files` matches: a `*` crosses folders, and a folder stands for all that it holds.
std::vector<std::string> files_matching(const std::string& root, const std::string& written);

struct GitMatches {
  std::vector<Doc> parameters;  // Without the generator's `values`.
  std::set<std::string> files;  // The real paths that were read.
  bool has_excluded = false;    // A file that matches was not read, because of --exclude.
};

// Runs a git generator on the checkout at `root`, and never leaves that. A `{{ }}` in a path
// matches any name. Throws Error for a file that does not parse.
GitMatches run_git_generator(const Doc& generator, const std::string& root, bool is_go,
                             const ManifestOptions& options);

}  // namespace snug
