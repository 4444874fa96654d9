#include "base/os/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <copyfile.h>
#include <crt_externs.h>
#include <malloc/malloc.h>
#else
#include <malloc.h>
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <map>

#include "base/text.h"

namespace snug {

#ifdef __APPLE__

void release_free_memory() { malloc_zone_pressure_relief(nullptr, 0); }

char** environment_entries() { return *_NSGetEnviron(); }

bool open_pipe(std::array<int, 2>& ends) {
  return pipe(ends.data()) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
         fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool copy_attributes(const std::string& path, int descriptor) {
  const int from = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (from < 0) return false;
  const bool copied = fcopyfile(from, descriptor, nullptr, COPYFILE_ACL | COPYFILE_XATTR) == 0;
  close(from);
  return copied;
}

#else

namespace {

using Attributes = std::map<std::string, std::string>;

// Linux allows no longer value, and no longer list of names.
constexpr std::size_t kMostBytes = 64 << 10;

// `list` and `get` are those of <sys/xattr.h> that take a `file` of this type.
template <typename Handle, typename List, typename Get>
std::optional<Attributes> attributes_of(Handle file, List list, Get get) {
  std::string names(kMostBytes, '\0');
  const ssize_t size = list(file, names.data(), names.size());
  if (size < 0) return errno == ENOTSUP ? std::optional(Attributes{}) : std::nullopt;
  names.resize(size);
  Attributes all;
  for (const std::string_view listed : split(names, '\0')) {
    // The kernel ties these to the content.
    if (is_one_of(listed, {"", "security.ima", "security.evm", "security.capability"})) continue;
    const std::string name(listed);
    std::string value(kMostBytes, '\0');
    const ssize_t length = get(file, name.c_str(), value.data(), value.size());
    if (length < 0) return std::nullopt;
    all[name] = value.substr(0, length);
  }
  return all;
}

}  // namespace

void release_free_memory() { malloc_trim(0); }

char** environment_entries() { return environ; }

bool open_pipe(std::array<int, 2>& ends) { return pipe2(ends.data(), O_CLOEXEC) == 0; }

bool copy_attributes(const std::string& path, int descriptor) {
  const auto wanted = attributes_of(path.c_str(), listxattr, getxattr);
  // A new file inherits its folder's default ACL and label.
  const auto inherited = attributes_of(descriptor, flistxattr, fgetxattr);
  if (!wanted || !inherited) return false;
  for (const auto& [name, value] : *inherited) {
    if (!wanted->contains(name) && fremovexattr(descriptor, name.c_str()) != 0) return false;
  }
  for (const auto& [name, value] : *wanted) {
    if (inherited->contains(name) && inherited->at(name) == value) continue;
    if (fsetxattr(descriptor, name.c_str(), value.data(), value.size(), 0) != 0) return false;
  }
  return true;
}

#endif

std::optional<std::int64_t> last_change_ns(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  return std::int64_t{changed.tv_sec} * 1'000'000'000 + changed.tv_nsec;
}

}  // namespace snug
