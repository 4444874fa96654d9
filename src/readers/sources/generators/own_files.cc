#include "sources/generators/own_files.h"

#include <glob.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/read/source_tree.h"

namespace snug {

std::string boundary_of(const std::string& path, const ManifestOptions& options) {
  const std::string real = real_path(path);
  if (std::string repository = repository_of(real); repository != "/") return repository;
  std::string widest = is_folder(real) ? real : folder_of(real);
  std::vector<std::string> others = options.paths;
  others.emplace_back(".");
  for (const std::string& other : others) {
    const std::string folder = real_path(other);
    if (folder != "/" && lies_in(widest, folder)) widest = folder;
  }
  return widest;
}

bool OwnFiles::holds(const std::string& path) const {
  if (!is_small_file(path) && !is_folder(path)) return false;
  const std::string real = real_path(path);
  return real == boundary_ ||
         (lies_in(real, boundary_) && !contains(real.substr(boundary_.size()), "/.git/"));
}

std::vector<std::string> OwnFiles::matching(const std::string& folder,
                                            const std::string& pattern) const {
  std::vector<std::string> paths{path_in(folder, pattern)};
  if (pattern.find_first_of("*?[") != std::string::npos) {
    glob_t found{};
    glob(paths[0].c_str(), 0, nullptr, &found);
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  std::erase_if(paths, [&](const std::string& path) { return !is_file(path) || !holds(path); });
  std::ranges::sort(paths);
  return paths;
}

std::string OwnFiles::text(const std::string& path) {
  if (!is_file(path) || !holds(path)) {
    throw Error(excerpt(path) + " is not a file of the repository", "Check the path");
  }
  read_.insert(real_path(path));
  return options_.text_of(path);
}

}  // namespace snug
