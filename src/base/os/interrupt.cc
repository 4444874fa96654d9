#include "base/os/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "base/os/system.h"

namespace snug {
namespace {

std::atomic<int> caught_signal = 0;
std::array<int, 2> signal_pipe;

// A handler may do next to nothing, so it wakes a thread that does the rest.
void on_signal(int signal) {
  caught_signal = signal;
  [[maybe_unused]] const auto written = write(signal_pipe[1], "!", 1);
}

struct Watch {
  std::recursive_mutex mutex;
  int holds = 0;
  std::set<std::string> folders;
  std::function<void()> last_step;

  Watch() {
    if (!open_pipe(signal_pipe)) return;  // Signals then end the program as they always do.
    std::thread([this] {
      for (char byte = 0; read(signal_pipe[0], &byte, 1) < 0 && errno == EINTR;) {
      }
      const std::lock_guard lock(mutex);
      end_program();
    }).detach();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // One that is ignored, as under nohup, stays so.
      if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }

  // By the signal itself, so that a shell stops its script too.
  void end_program() const {
    std::error_code ignored;
    for (const std::string& folder : folders) std::filesystem::remove_all(folder, ignored);
    if (last_step) {
      last_step();
      std::_Exit(EXIT_SUCCESS);
    }
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
  }
};

// Never destroyed, because its thread outlives `main`.
Watch& watch() {
  static auto* const kWatch = new Watch;
  return *kWatch;
}

}  // namespace

SignalsHeld::SignalsHeld() {
  watch().mutex.lock();
  ++watch().holds;
}

SignalsHeld::~SignalsHeld() {
  if (--watch().holds == 0 && caught_signal != 0) watch().end_program();
  watch().mutex.unlock();
}

void SignalsHeld::remove_on_signal(const std::string& folder) const {
  watch().folders.insert(folder);
}

void SignalsHeld::forget(const std::string& folder) const { watch().folders.erase(folder); }

void exit_cleanly_on_signal(std::function<void()> last_step) {
  const SignalsHeld held;
  watch().last_step = std::move(last_step);
}

}  // namespace snug
