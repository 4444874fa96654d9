#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace snug {
namespace {

constexpr std::size_t kPieceSize = 256 << 10;

Error read_error(const std::string& path, int code) {
  return {fmt::format("cannot read {}: {}", path, std::strerror(code)),
          "Check the path and its permissions"};
}

Error write_error(const std::string& path, int code) {
  return {fmt::format("cannot write {}: {}", path, std::strerror(code)),
          "It is unchanged. Check the folder, its permissions and the free space"};
}

// Turns UTF-16 that starts with a byte-order mark into UTF-8, piece by piece.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(std::string path)
      : path_(std::move(path)), converter_(iconv_open("UTF-8", "UTF-16"), iconv_close) {}

  std::string decode(std::string_view piece) {
    pending_ += piece;
    std::string decoded(pending_.size() * 2, '\0');
    char* in = pending_.data();
    char* out = decoded.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = decoded.size();
    errno = 0;
    iconv(converter_.get(), &in, &in_left, &out, &out_left);
    if (errno == EILSEQ) throw damaged();
    pending_.erase(0, pending_.size() - in_left);
    decoded.resize(decoded.size() - out_left);
    return decoded;
  }

  void finish() const {
    if (!pending_.empty()) throw damaged();
  }

 private:
  Error damaged() const { return {path_ + " is not valid UTF-16", "Save it again as UTF-8"}; }

  std::string path_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string pending_;
};

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

// Holds back Ctrl-C and its kin, so that they never leave a temporary file behind.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t before_{};
};

void write_in_place(const std::string& path, std::string_view content) {
  const File file(std::fopen(path.c_str(), "wb"));
  if (!file || !write_all(fileno(file.get()), content)) throw write_error(path, errno);
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw read_error(path, errno);
  std::string content;
  std::string piece(kPieceSize, '\0');
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get())) {
    content.append(piece, 0, size);
  }
  if (std::ferror(file.get()) != 0) throw read_error(path, errno);
  return content;
}

void stream_text(const std::string& path, const std::function<void(std::string_view)>& on_piece) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw read_error(path, errno);

  const auto buffer = std::make_unique_for_overwrite<char[]>(kPieceSize);
  std::unique_ptr<Utf16Decoder> utf16;
  for (bool first = true;; first = false) {
    const int size = gzread(file.get(), buffer.get(), kPieceSize);
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw read_error(path, errno);
    if (status != Z_OK) {
      throw Error(path + " is a damaged or cut gzip file", "Copy or export it again");
    }
    if (size <= 0) break;

    std::string_view piece(buffer.get(), size);
    if (first && piece.starts_with("\xEF\xBB\xBF")) piece.remove_prefix(3);
    if (first && (piece.starts_with("\xFF\xFE") || piece.starts_with("\xFE\xFF"))) {
      utf16 = std::make_unique<Utf16Decoder>(path);
    }
    if (utf16) {
      on_piece(utf16->decode(piece));
    } else {
      on_piece(piece);
    }
  }
  if (utf16) utf16->finish();
}

std::string read_text(const std::string& path) {
  std::string text;
  stream_text(path, [&](std::string_view piece) { text += piece; });
  return text;
}

void write_file(const std::string& path, std::string_view content) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) return write_in_place(path, content);
  if (exists && access(path.c_str(), W_OK) != 0) throw write_error(path, errno);

  std::error_code unresolved;
  const auto resolved = std::filesystem::canonical(path, unresolved);
  const std::string target = unresolved ? path : resolved.string();
  const std::string temporary = fmt::format("{}.{}.tmp", target, getpid());

  const SignalsHeld held;
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw write_error(path, errno);
  const bool done = (!exists || fchmod(descriptor, existing.st_mode & 07777) == 0) &&
                    write_all(descriptor, content) && fsync(descriptor) == 0 &&
                    rename(temporary.c_str(), target.c_str()) == 0;
  const int code = errno;
  close(descriptor);
  if (!done) {
    unlink(temporary.c_str());
    throw write_error(path, code);
  }
}

}  // namespace snug
