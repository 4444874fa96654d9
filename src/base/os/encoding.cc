#include "base/os/encoding.h"

#include <iconv.h>
#include <cerrno>

namespace snug {

std::string marked_encoding(std::string_view bytes) {
  return bytes.starts_with(kByteOrderMark) ? "UTF-8"
         : bytes.starts_with("\xFF\xFE")   ? "UTF-16LE"
         : bytes.starts_with("\xFE\xFF")   ? "UTF-16BE"
                                           : "";
}

Transcoder::Transcoder(const std::string& from, const std::string& to)
    : state_(iconv_open(to.c_str(), from.c_str()), iconv_close) {}

Transcoder::Rest Transcoder::convert(std::string_view text, std::string& converted) {
  // One byte of Windows-1252 can take three in UTF-8, and nothing grows more.
  converted.resize(text.size() * 3);
  char* in = const_cast<char*>(text.data());  // iconv only reads it.
  char* out = converted.data();
  std::size_t in_left = text.size();
  std::size_t out_left = converted.size();
  errno = 0;
  iconv(state_.get(), &in, &in_left, &out, &out_left);
  const Rest rest{in_left, errno == EILSEQ};
  converted.resize(converted.size() - out_left);
  return rest;
}

}  // namespace snug
