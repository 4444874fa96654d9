#pragma once

#include <string>
#include <string_view>

#include "base/pieces.h"

namespace snug {

// False, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view content);

// A file's new content, on the disk beside it until `commit` puts it in its place in one step. A
// symbolic link is followed. The mode, the ACL and other extended attributes are kept, and so is
// the owner where the system allows it. Both steps throw Error, and the file is then unchanged.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view content);
  StagedFile(std::string path, const Pieces& content);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  void commit();

 private:
  std::string path_;
  std::string target_;
  std::string temporary_;  // Empty once it is gone.
};

}  // namespace snug
