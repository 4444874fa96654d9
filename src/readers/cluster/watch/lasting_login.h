#pragma once

#include <functional>

#include "base/http/http.h"
#include "cluster/watch/timing.h"

namespace snug {

// A command's login fails for good, and reads the kubeconfig once. This one is made anew after a
// failure or a 401, at most once in each `pause`.
Login lasting_login(Login first, std::function<Login()> make, WatchClock::duration pause);

}  // namespace snug
