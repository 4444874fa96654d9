#pragma once

#include <functional>
#include <string>

// Ctrl-C and its kin end the program at once, but leave nothing temporary behind.
namespace snug {

// Holds them back, for all threads, until the end of the scope.
class SignalsHeld {
 public:
  SignalsHeld();
  ~SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

  // From the first call until the second, a signal removes the folder with all it holds.
  void remove_on_signal(const std::string& folder) const;
  void forget(const std::string& folder) const;
};

// For a program whose normal end is a signal: one then runs `last_step`, and exits with 0.
void exit_cleanly_on_signal(std::function<void()> last_step);

}  // namespace snug
