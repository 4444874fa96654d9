#include "base/os/scratch_folder.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/interrupt.h"
#include "base/text.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

Error failure_to(const std::string& act) {
  return {"cannot " + act + ": " + std::strerror(errno),
          "Set TMPDIR to a folder that you can write to"};
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const std::string parent = environment("TMPDIR");
  path_ = (parent.empty() ? "/tmp" : parent) + "/snug-XXXXXX";
  const SignalsHeld held;
  if (mkdtemp(path_.data()) == nullptr) throw failure_to("make a temporary folder");
  path_ = fs::canonical(path_).string();
  held.remove_on_signal(path_);
}

ScratchFolder::~ScratchFolder() {
  const SignalsHeld held;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  held.forget(path_);
}

std::string ScratchFolder::write(const std::string& name, std::string_view content) const {
  const std::string path = path_ + "/" + name;
  const SignalsHeld held;
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  const File file(std::fopen(path.c_str(), "wb"));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0) {
    throw failure_to("write a temporary file");
  }
  return path;
}

}  // namespace snug
