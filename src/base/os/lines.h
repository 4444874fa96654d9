#pragma once

#include <functional>
#include <string>

#include "base/csv.h"
#include "base/os/files.h"

namespace snug {

// Hands over each line of stream_text, whether LF, CRLF or CR ends it. Throws Error for a file that
// is not text, and for a line that is not UTF-8 or is over kMaxRowBytes.
void stream_lines(const std::string& path, const std::function<void(const Line&)>& on_line);

}  // namespace snug
