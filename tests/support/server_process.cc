#include "support/server_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <utility>

#include "base/os/files.h"

namespace snug {
namespace {

// Below the range that Linux gives to outgoing connections, which could take a port meanwhile.
constexpr int kFirstPort = 20000;
constexpr int kLastPort = 32000;
constexpr std::size_t kLogBytesShown = 3000;

// The bound socket, or -1.
int bind_loopback(int type, int port) {
  const int descriptor = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return descriptor;
  }
  close(descriptor);
  return -1;
}

bool has_ended(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

int free_port() {
  for (int port = kFirstPort; port <= kLastPort; ++port) {
    // The UDP port of the same number is held for good, as a lock among test processes.
    if (bind_loopback(SOCK_DGRAM, port) < 0) continue;
    const int probe = bind_loopback(SOCK_STREAM, port);
    if (probe < 0) continue;
    close(probe);
    return port;
  }
  throw std::runtime_error("no loopback port is free");
}

void wait_until(const std::string& what, const std::function<bool()>& condition,
                int timeout_seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(timeout_seconds);
  // Most conditions run a program, which takes the cores from what is being waited for.
  for (int pause_ms = 20; !condition(); pause_ms = std::min(2 * pause_ms, 500)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting for " + what);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
}

ServerProcess::ServerProcess(Arguments arguments) : name_(arguments[0]) {
  arguments[0] = program_path(name_);
  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  const int log = open(folder_.write("log", "").c_str(), O_WRONLY | O_CLOEXEC);
  const pid_t parent = getpid();

  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (getppid() == parent) execv(pointers[0], pointers.data());
    _exit(127);
  }
  close(log);
  if (pid_ < 0) throw std::runtime_error("cannot start " + name_);
}

ServerProcess::~ServerProcess() {
  // Its data is thrown away, so a clean shutdown would only cost time.
  if (pid_ > 0) stop(SIGKILL);
}

std::string ServerProcess::log() const { return read_file(folder_.path("log")); }

int ServerProcess::stop(int signal) {
  if (pid_ <= 0) return -1;
  int status = 0;
  kill(pid_, signal);
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void ServerProcess::wait_until_ready(const std::function<bool()>& is_ready) const {
  try {
    wait_until(name_, [&] {
      if (has_ended(pid_)) throw std::runtime_error(name_ + " stopped");
      return is_ready();
    });
  } catch (const std::runtime_error& error) {
    const std::string text = log();
    throw std::runtime_error(
        error.what() +
        (". Its log ends:\n" + text.substr(text.size() - std::min(text.size(), kLogBytesShown))));
  }
}

}  // namespace snug
