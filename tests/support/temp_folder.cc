#include "support/temp_folder.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "base/os/files.h"
#include "support/programs.h"

namespace snug {

namespace fs = std::filesystem;

TempFolder::TempFolder() : path_((fs::temp_directory_path() / "snug-test-XXXXXX").string()) {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  const File file(std::fopen(path(name).c_str(), "wb"));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size()) {
    throw std::runtime_error("cannot write " + path(name));
  }
  return path(name);
}

std::string TempFolder::write_gzipped(const std::string& name, std::string_view content) const {
  return write(name, output_of({"gzip", "--stdout", write(name, content)}));
}

std::string TempFolder::write_script(const std::string& name,
                                     const std::string& shell_commands) const {
  fs::permissions(write(name, "#!/bin/sh\n" + shell_commands + "\n"), fs::perms::owner_all);
  return path(name);
}

}  // namespace snug
