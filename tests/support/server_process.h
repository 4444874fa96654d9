#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug {

// A loopback port that nothing listens on. No other test process is given it while this one lives.
int free_port();

// Polls until `condition` holds. Throws, naming `what`, after `timeout_seconds`.
void wait_until(const std::string& what, const std::function<bool()>& condition,
                int timeout_seconds = 120);

// A server that runs until this goes out of scope or the thread that started it ends, however that
// ends.
class ServerProcess {
 public:
  explicit ServerProcess(Arguments arguments);
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  // Throws with the end of the server's log if it stops, or is never ready.
  void wait_until_ready(const std::function<bool()>& is_ready) const;

  pid_t pid() const { return pid_; }
  // All that it has printed.
  std::string log() const;
  // Sends the signal and waits for the end. Gives the exit code, or 128 plus a fatal signal.
  int stop(int signal);

 private:
  std::string name_;
  TempFolder folder_;
  pid_t pid_ = 0;
};

}  // namespace snug
