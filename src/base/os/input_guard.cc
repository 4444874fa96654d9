#include "base/os/input_guard.h"

#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

// The same for a file's every name and link.
using FileId = std::pair<dev_t, ino_t>;

struct Inputs {
  std::mutex mutex;
  std::set<FileId> files;
  std::function<bool(const std::string&)> may_replace;  // Empty while no guard lives.
};

Inputs& inputs() {
  static Inputs all;
  return all;
}

std::optional<FileId> id_of(const std::string& path) {
  struct stat status {};
  const int failed = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

bool was_read(const std::string& path) {
  const std::optional<FileId> id = id_of(path);
  const std::lock_guard lock(inputs().mutex);
  return id && inputs().files.contains(*id);
}

}  // namespace

InputGuard::InputGuard(std::function<bool(const std::string&)> may_replace) {
  inputs().may_replace = std::move(may_replace);
}

InputGuard::~InputGuard() {
  inputs().may_replace = nullptr;
  inputs().files.clear();
}

void note_input(const std::string& path) {
  if (!inputs().may_replace) return;
  const std::optional<FileId> id = id_of(path);
  const std::lock_guard lock(inputs().mutex);
  if (id) inputs().files.insert(*id);
}

bool is_guarded_input(const std::string& path) {
  return was_read(path) && !inputs().may_replace(path);
}

void refuse_guarded_input(const std::string& path) {
  if (!is_guarded_input(path)) return;
  throw Error("the result would replace " + printable(path) + ", which this run read",
              "It is unchanged. Choose another name");
}

}  // namespace snug
