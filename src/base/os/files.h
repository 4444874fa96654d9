#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/pieces.h"
#include "base/text.h"

namespace snug {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// A file's bytes. Like every function below, it throws Error.
std::string read_file(const std::string& path);

// Text is UTF-8, unless a byte-order mark says UTF-16. Nothing is guessed, and whoever parses the
// text refuses a byte that is not UTF-8, with its line. Decoding drops the mark.
std::string decode_text(std::string_view bytes, const std::string& path);
// The reverse: `text` in the encoding, and with the mark, that `original` has.
std::string encode_like(std::string_view original, std::string_view text, const std::string& path);

// Hands over a file's decoded text in pieces. It may be gzipped. The path "-" is standard input.
void stream_text(const std::string& path, const std::function<void(std::string_view)>& on_piece);
std::string read_text(const std::string& path);

// Replaces a file in one step, so that it is always whole, old or new. A symbolic link is followed
// and the mode is kept. A device or pipe is written in place.
void write_file(const std::string& path, std::string_view content);
void write_file(const std::string& path, const Pieces& content);

}  // namespace snug
