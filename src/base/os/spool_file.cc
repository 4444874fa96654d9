#include "base/os/spool_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

class SpoolFile : public Spool {
 public:
  ~SpoolFile() override {
    if (descriptor_ >= 0) close(descriptor_);
  }

  std::optional<std::uint64_t> append(std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    if (is_full_) return std::nullopt;
    if (descriptor_ < 0) descriptor_ = open_nameless_file();
    is_full_ = descriptor_ < 0 || !may_grow_to(size_ + bytes.size()) ||
               pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_)) !=
                   std::ssize(bytes);
    if (is_full_) return std::nullopt;
    size_ += bytes.size();
    return size_ - bytes.size();
  }

  void read(std::uint64_t offset, std::span<char> bytes) const override {
    const auto count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count == std::ssize(bytes)) return;
    const std::string cause = std::strerror(count < 0 ? errno : EIO);
    throw Error("cannot read a temporary file in " + temporary_folder() + ": " + cause,
                "Check that disk, or set TMPDIR to another folder");
  }

 private:
  // A write past `ulimit -f` would end the process.
  static bool may_grow_to(std::uint64_t size) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
  }

  std::mutex mutex_;
  int descriptor_ = -1;  // It never changes once there is something to read.
  std::uint64_t size_ = 0;
  bool is_full_ = false;
};

}  // namespace

std::string temporary_folder() {
  const std::string folder = environment("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

int open_nameless_file() {
  std::string path = temporary_folder() + "/snug-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

std::shared_ptr<Spool> make_spool_file() { return std::make_shared<SpoolFile>(); }

}  // namespace snug
