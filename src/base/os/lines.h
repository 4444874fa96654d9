#pragma once

#include <functional>
#include <string>
#include "base/csv.h"
#include "base/os/files.h"

namespace snug {

// Hands over each line, whether LF, CRLF or CR ends it. A line that is not UTF-8 is read as
// Windows-1252. Throws Error for a file that is not text, or a line over kMaxRowBytes.
void stream_lines(const std::string& path, const std::function<void(const Line&)>& on_line);

}  // namespace snug
