#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/os/scratch_folder.h"
#include "sources/read/manifests.h"

namespace snug {

// A folder of installed packages, such as node_modules.
bool is_package_folder(const std::string& folder);

// A copy of a repository, in which a command can be tried on edited files. It is made on first use.
// Packages and Git's objects are linked, not copied. Any thread may use it.
class ScratchCopy {
 public:
  explicit ScratchCopy(std::string root) : root_(std::move(root)) {}

  // Gives `task` the path that stands for the root, with these edits and no others. One task runs
  // at a time. Throws Error.
  std::string with_edits(const EditedTexts& edited,
                         const std::function<std::string(const std::string&)>& task);

 private:
  void put(const std::string& real, const std::string& bytes) const;

  std::string root_;
  std::mutex mutex_;
  std::optional<ScratchFolder> scratch_;
  std::string copy_;               // Empty until it is whole.
  std::set<std::string> changed_;  // The real paths of the files that the last task had edited.
};

}  // namespace snug
