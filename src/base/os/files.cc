#include "base/os/files.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "base/os/encoding.h"
#include "base/os/input_guard.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kPieceSize = 256 << 10;
constexpr std::uint64_t kMaxFileBytes = std::uint64_t{2} << 30;

Error read_error(const std::string& path, int code) {
  return {fmt::format("cannot read {}: {}", path, std::strerror(code)),
          "Check the path and its permissions"};
}

void require_fit(const std::string& path, std::uint64_t size) {
  if (size <= kMaxFileBytes) return;
  throw Error(path + " holds over 2 GiB", "Check that this is the right file, or split it");
}

// Refuses a large file before any of it is read.
std::string room_for(const std::string& path) {
  std::string room;
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    require_fit(path, status.st_size);
    room.reserve(status.st_size);
  }
  return room;
}

// Turns UTF-16 that starts with a byte-order mark into UTF-8, piece by piece.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(std::string path)
      : path_(std::move(path)), transcoder_("UTF-16", "UTF-8") {}

  std::string decode(std::string_view piece) {
    pending_ += piece;
    std::string decoded;
    const Transcoder::Rest rest = transcoder_.convert(pending_, decoded);
    if (rest.is_invalid) throw damaged();
    pending_.erase(0, pending_.size() - rest.bytes);
    return decoded;
  }

  void finish() const {
    if (!pending_.empty()) throw damaged();
  }

 private:
  Error damaged() const { return {path_ + " is not valid UTF-16", "Save it again as UTF-8"}; }

  std::string path_;
  Transcoder transcoder_;
  std::string pending_;
};

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw read_error(path, errno);
  note_input(path);
  std::string content = room_for(path);
  std::string piece(kPieceSize, '\0');
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get())) {
    require_fit(path, content.size() + size);
    content.append(piece, 0, size);
  }
  if (std::ferror(file.get()) != 0) throw read_error(path, errno);
  return content;
}

void stream_text(const std::string& path, const std::function<void(std::string_view)>& on_piece) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw read_error(path, errno);
  note_input(path);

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
    // A pipe does not tell how much of it was read.
    if (const auto packed = gzoffset(file.get());
        packed > 0 && expands_too_far(packed, gztell(file.get()))) {
      throw Error(path + " unpacks to over 300 times its size",
                  "If that is right, unpack it first");
    }

    std::string_view piece(buffer.get(), size);
    if (first && piece.starts_with(kByteOrderMark)) piece.remove_prefix(kByteOrderMark.size());
    if (first && marked_encoding(piece).starts_with("UTF-16"))
      utf16 = std::make_unique<Utf16Decoder>(path);
    if (utf16) {
      on_piece(utf16->decode(piece));
    } else {
      on_piece(piece);
    }
  }
  if (utf16) utf16->finish();
}

std::string read_text(const std::string& path) {
  std::string text = room_for(path);
  stream_text(path, [&](std::string_view piece) {
    require_fit(path, text.size() + piece.size());
    text += piece;
  });
  return text;
}

}  // namespace snug
