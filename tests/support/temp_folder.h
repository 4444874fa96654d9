#pragma once

#include <string>
#include <string_view>

namespace snug {

// A new folder that is removed, with all it holds, when this goes out of scope.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string path(const std::string& name) const { return path_ + "/" + name; }

  // Each makes any folders in `name` and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;
  std::string write_gzipped(const std::string& name, std::string_view content) const;
  std::string write_script(const std::string& name, const std::string& shell_commands) const;

 private:
  std::string path_;
};

}  // namespace snug
