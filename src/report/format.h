#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace snug {

// What the reader's terminal can do. The defaults suit a file.
struct Terminal {
  std::size_t width = 0;  // 0 has no limit.
  bool colour = false;
  bool unicode = false;
};

// From the environment and from what this file descriptor is attached to.
Terminal terminal_at(int descriptor);

using Renderer = std::string(const Report& report, const Terminal& terminal);

// A value of -o. Each is a function in formats/ and a row in format.cc.
struct Format {
  std::string name;
  std::vector<std::string> extensions;  // Those that choose it for --out.
  Renderer* render;
  ReportShape shape;
};

// The text of the format `json`, which for a large cluster should not be held whole.
void stream_json_report(const Report& report, const OnPiece& on_piece);

std::vector<std::string> format_names();
// Throws an Error with the nearest name.
const Format& format_named(std::string_view name);
// By the file's extension; `table` if no format claims it.
const Format& format_for_file(std::string_view path);

}  // namespace snug
