#pragma once

#include <functional>
#include <string>

namespace snug {

// While one lives, each file that is read is noted, and `write_file` refuses those under any name.
// Make it before any thread reads.
class InputGuard {
 public:
  // `may_replace` excuses a file that was read, such as the result of an earlier run.
  explicit InputGuard(std::function<bool(const std::string& path)> may_replace);
  ~InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;
};

// For a file that another program reads on this one's behalf. "-" is standard input.
void note_input(const std::string& path);

// Whether the guard keeps it from being replaced.
bool is_guarded_input(const std::string& path);
// Throws Error if so.
void refuse_guarded_input(const std::string& path);

}  // namespace snug
