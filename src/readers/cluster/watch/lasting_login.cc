#include "cluster/watch/lasting_login.h"

#include <memory>
#include <mutex>
#include <utility>

namespace snug {

Login lasting_login(Login first, std::function<Login()> make, WatchClock::duration pause) {
  struct State {
    std::mutex mutex;
    Login login;
    bool has_failed = false;
    WatchClock::time_point may_remake;
  };
  auto state = std::make_shared<State>();
  state->login = std::move(first);
  return [state, make = std::move(make), pause](const Credentials* refused) {
    const std::lock_guard lock(state->mutex);
    const auto remake = [&] {
      if (WatchClock::now() < state->may_remake) return false;
      state->may_remake = WatchClock::now() + pause;
      state->login = make();
      state->has_failed = false;
      return true;
    };
    try {
      if (state->has_failed) remake();
      Credentials credentials = state->login(refused);
      if (refused != nullptr && credentials == *refused && remake()) return state->login(nullptr);
      return credentials;
    } catch (const Error&) {
      // A program that hung has used up the pause.
      if (!std::exchange(state->has_failed, true)) state->may_remake = WatchClock::now() + pause;
      throw;
    }
  };
}

}  // namespace snug
