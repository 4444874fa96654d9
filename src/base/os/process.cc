#include "base/os/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>

#include "base/error.h"
#include "base/http/renewing_login.h"
#include "base/os/system.h"

namespace snug {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxOutputBytes = 256 << 20;
constexpr int kTickMs = 50;
constexpr Seconds kLeastLoginTime = 20;
constexpr Seconds kAttendedLoginTime = 5 * kMinute;

bool has_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::vector<std::string> merged_environment(const std::vector<std::string>& additions) {
  std::map<std::string, std::string> by_name;
  const auto add = [&](const std::string& entry) {
    by_name[entry.substr(0, entry.find('='))] = entry;
  };
  for (char** entry = environment_entries(); *entry != nullptr; ++entry) add(*entry);
  for (const auto& entry : additions) add(entry);
  std::vector<std::string> merged;
  for (const auto& [name, entry] : by_name) merged.push_back(entry);
  return merged;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

enum class Ending : std::uint8_t { kEnded, kWroteTooMuch, kTookTooLong };

// Reads both pipes at once, so that a full one cannot block the program. Their end is not waited
// for, because a daemon that the program starts may keep them open.
Ending follow(pid_t child, int output, int errors, Clock::time_point deadline,
              ProgramResult& result) {
  std::array<pollfd, 2> pipes = {{{output, POLLIN, 0}, {errors, POLLIN, 0}}};
  std::array<char, 65536> buffer{};
  while (Clock::now() < deadline) {
    const bool ended = has_ended(child);
    const bool closed = pipes[0].fd < 0 && pipes[1].fd < 0;
    const int ready = poll(pipes.data(), pipes.size(), ended ? 0 : closed ? 1 : kTickMs);
    if (ready == 0 && ended) return Ending::kEnded;
    for (pollfd& pipe : pipes) {
      if (ready <= 0 || pipe.revents == 0) continue;
      const ssize_t size = read(pipe.fd, buffer.data(), buffer.size());
      if (size <= 0) {
        if (size == 0 || errno != EINTR) pipe.fd = -1;
      } else if (result.output.size() + result.errors.size() + size > kMaxOutputBytes) {
        return Ending::kWroteTooMuch;
      } else {
        (pipe.fd == output ? result.output : result.errors).append(buffer.data(), size);
      }
    }
  }
  return Ending::kTookTooLong;
}

std::optional<ProgramResult> run(const Program& program, const std::string& name,
                                 std::optional<Seconds> limit) {
  const auto cannot_start = [&](int code) {
    return Error(fmt::format("cannot start {}: {}", program.arguments[0], std::strerror(code)),
                 "Check that it is an executable program");
  };
  std::array<int, 2> output{};
  std::array<int, 2> errors{};
  if (!open_pipe(output)) throw cannot_start(errno);
  if (!open_pipe(errors)) {
    const int cause = errno;
    for (const int end : output) close(end);
    throw cannot_start(cause);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  if (!program.share_errors) posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
  if (!program.share_input) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (!program.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, program.folder.c_str());
  }
  // In a group of its own, its children can be ended with it. A terminal, though, would neither
  // answer such a group nor pass it Ctrl-C.
  const bool own_group = limit && !has_terminal();
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  auto arguments = program.arguments;
  auto variables = merged_environment(program.environment);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0].c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  close(errors[1]);

  ProgramResult result;
  const auto deadline =
      limit ? Clock::now() + std::chrono::seconds(*limit) : Clock::time_point::max();
  const Ending ending =
      failure == 0 ? follow(child, output[0], errors[0], deadline, result) : Ending::kEnded;
  close(output[0]);
  close(errors[0]);
  if (failure == ENOENT) return std::nullopt;
  if (failure != 0) throw cannot_start(failure);
  if (ending != Ending::kEnded) kill(own_group ? -child : child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (ending == Ending::kWroteTooMuch) {
    throw Error(name + " wrote over 256 MiB", "Run it by hand to see why");
  }
  if (ending == Ending::kTookTooLong) {
    throw Error(fmt::format("{} did not end in {} s", name, limit.value_or(0)),
                program.most_seconds
                    ? "Run it by hand to see what it waits for"
                    : "Run it by hand to see what it waits for, or raise --request-timeout");
  }
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

}  // namespace

std::optional<ProgramResult> run_program(const Program& program) {
  return run(program, program.arguments[0], program.most_seconds);
}

Seconds login_time_limit(Seconds request_timeout) {
  return std::max(request_timeout, has_terminal() ? kAttendedLoginTime : kLeastLoginTime);
}

std::optional<ProgramResult> run_login_program(const Program& program, const std::string& name,
                                               Seconds limit) {
  return run(program, name, program.share_input ? std::nullopt : std::optional(limit));
}

}  // namespace snug
