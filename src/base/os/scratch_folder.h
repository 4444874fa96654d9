#pragma once

#include <string>
#include <string_view>

namespace snug {

// A private temporary folder that is removed, with all it holds, when this goes out of scope or on
// Ctrl-C. A link in it is removed, never followed. Everything here throws Error.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  // With no links in it.
  const std::string& path() const { return path_; }

  // Makes any folders in `name`, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace snug
