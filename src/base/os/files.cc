#include "base/os/files.h"

#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "base/os/input_guard.h"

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

struct Encoding {
  std::string_view mark;
  const char* utf16 = nullptr;  // Its name for iconv. Null for UTF-8.
};

Encoding encoding_of(std::string_view bytes) {
  constexpr Encoding kMarked[] = {
      {"\xEF\xBB\xBF"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
  for (const Encoding& encoding : kMarked) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  return {};
}

// Empties `text`, but for a character that is cut short at its end if `more_follows`.
std::string convert_text(std::string& text, const char* from, const char* to,
                         const std::string& path, bool more_follows = false) {
  std::string made(text.size() * 2, '\0');
  char* in = text.data();
  char* out = made.data();
  std::size_t in_left = text.size();
  std::size_t out_left = made.size();
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> state(
      iconv_open(to, from), iconv_close);
  iconv(state.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0 && (!more_follows || errno != EINVAL)) {
    throw Error(name_of_file(path) + " is not valid UTF-16", "Save it again as UTF-8");
  }
  text.erase(0, text.size() - in_left);
  made.resize(made.size() - out_left);
  return made;
}

}  // namespace

std::string decode_text(std::string_view bytes, const std::string& path) {
  const Encoding encoding = encoding_of(bytes);
  std::string text(bytes.substr(encoding.mark.size()));
  return encoding.utf16 != nullptr ? convert_text(text, encoding.utf16, "UTF-8", path) : text;
}

std::string encode_like(std::string_view original, std::string_view text, const std::string& path) {
  const Encoding encoding = encoding_of(original);
  std::string bytes(text);
  if (encoding.utf16 != nullptr) bytes = convert_text(bytes, "UTF-8", encoding.utf16, path);
  return bytes.insert(0, encoding.mark);
}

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
  Encoding encoding;
  std::string utf16;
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
    if (first) {
      encoding = encoding_of(piece);
      piece.remove_prefix(encoding.mark.size());
    }
    if (encoding.utf16 == nullptr) {
      on_piece(piece);
    } else {
      on_piece(convert_text(utf16 += piece, encoding.utf16, "UTF-8", path, true));
    }
  }
  if (!utf16.empty()) on_piece(convert_text(utf16, encoding.utf16, "UTF-8", path));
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
