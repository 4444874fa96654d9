#pragma once

#include <stdexcept>
#include <string>

namespace snug {

// A failure that the user can act on. The message names the cause and the next step. `main` prints
// it and exits 2, unless a caller can go on without that part and turns it into a warning.
class Error : public std::runtime_error {
 public:
  Error(const std::string& cause, const std::string& next_step)
      : std::runtime_error(cause + ". " + next_step + "."), cause_(cause) {}

  std::string cause() const { return cause_.what(); }

 private:
  std::runtime_error cause_;  // Unlike a string, it copies without throwing.
};

}  // namespace snug
