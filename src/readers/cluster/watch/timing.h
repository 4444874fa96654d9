#pragma once

#include <chrono>

namespace snug {

using WatchClock = std::chrono::steady_clock;

struct WatchTiming {
  // As in client-go, a pause after a fault doubles between these, and jitter adds up to as much.
  WatchClock::duration first_pause = std::chrono::milliseconds(800);
  WatchClock::duration longest_pause = std::chrono::seconds(30);
  // A silent watch is opened anew, to learn whether its connection lives. Bookmarks come each
  // minute.
  WatchClock::duration longest_silence = std::chrono::seconds(90);
  // A watch that resumes is trusted only after this. Its 410, or what it missed, follows its
  // headers.
  WatchClock::duration catching_up = std::chrono::seconds(1);
  // How long a read waits for watches to open, and for a server that seems to be away.
  WatchClock::duration patience = std::chrono::seconds(5);
};

}  // namespace snug
