#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace snug {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";  // In UTF-8.

// The encoding that a byte-order mark at the start names. Empty if there is no mark.
std::string marked_encoding(std::string_view bytes);

// Turns text from one encoding into another. Both are named as iconv names them.
class Transcoder {
 public:
  Transcoder(const std::string& from, const std::string& to);

  struct Rest {
    std::size_t bytes = 0;    // At the end of the input, that were not converted.
    bool is_invalid = false;  // Otherwise they begin a character that is cut short.
  };
  // Replaces `converted`, so that a caller can keep one buffer.
  Rest convert(std::string_view text, std::string& converted);

 private:
  std::unique_ptr<void, int (*)(void*)> state_;
};

}  // namespace snug
