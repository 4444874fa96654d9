#include "base/os/staged_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/interrupt.h"
#include "base/os/paths.h"
#include "base/os/system.h"

namespace snug {
namespace {

Error write_error(const std::string& path, int code) {
  return {fmt::format("cannot write {}: {}", path, std::strerror(code)),
          "It is unchanged. Check the folder, its permissions and the free space"};
}

// Only root may give a file away, but a member of its group may keep that.
bool keep_owner(int descriptor, const struct stat& old) {
  return fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
}

// A killed run leaves its file behind, and in a container the next run has the same process id.
int create_beside(const std::string& target, mode_t mode, std::string& name) {
  for (int attempt = 0;; ++attempt) {
    name = fmt::format("{}.{}.tmp", target, getpid() + attempt);
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
}

Pieces in_one_piece(std::string_view text) {
  return [text](const OnPiece& on_piece) { on_piece(text); };
}

void write_pieces(int descriptor, const Pieces& content, const std::string& path) {
  content([&](std::string_view piece) {
    if (!write_all(descriptor, piece)) throw write_error(path, errno);
  });
}

}  // namespace

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

StagedFile::StagedFile(std::string path, std::string_view content)
    : StagedFile(std::move(path), in_one_piece(content)) {}

StagedFile::StagedFile(std::string path, const Pieces& content) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (exists && access(path_.c_str(), W_OK) != 0) throw write_error(path_, errno);
  // Root passes that test for any file.
  if (exists && (existing.st_mode & 0222) == 0) throw write_error(path_, EACCES);

  target_ = real_path(path_);
  std::string temporary;
  const int descriptor = create_beside(target_, exists ? 0600 : 0666, temporary);
  if (descriptor < 0) throw write_error(path_, errno);
  if (exists) keep_owner(descriptor, existing);
  try {
    write_pieces(descriptor, content, path_);
    const bool done = (!exists || (copy_attributes(target_, descriptor) &&
                                   fchmod(descriptor, existing.st_mode & 07777) == 0)) &&
                      fsync(descriptor) == 0;
    if (!done) throw write_error(path_, errno);
  } catch (...) {
    close(descriptor);
    unlink(temporary.c_str());
    throw;
  }
  close(descriptor);
  temporary_ = temporary;
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void StagedFile::commit() {
  if (rename(temporary_.c_str(), target_.c_str()) != 0) throw write_error(path_, errno);
  temporary_.clear();
}

void write_file(const std::string& path, std::string_view content) {
  write_file(path, in_one_piece(content));
}

void write_file(const std::string& path, const Pieces& content) {
  struct stat existing {};
  if (stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode)) {
    const File file(std::fopen(path.c_str(), "wb"));
    if (!file) throw write_error(path, errno);
    return write_pieces(fileno(file.get()), content, path);
  }
  refuse_guarded_input(path);
  const SignalsHeld held;
  StagedFile(path, content).commit();
}

}  // namespace snug
