#include "base/yaml_comment.h"

#include "base/text.h"

namespace snug {

std::string yaml_comment(std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  const std::string start = std::string(indent, ' ') + "#";
  std::string lines;
  std::string line = start;
  for (const std::string_view word : split(text, ' ')) {
    if (line != start && line.size() + word.size() >= kWidth) {
      lines += line + "\n";
      line = start;
    }
    line += ' ';
    // YAML 1.1 has line breaks outside ASCII too.
    for (const char c : word) line += c >= ' ' && c <= '~' ? c : '?';
  }
  return lines + line + "\n";
}

}  // namespace snug
