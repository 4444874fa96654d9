#include "base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>

#include "base/error.h"

namespace snug {
namespace {

constexpr std::size_t kMaxOutputBytes = 256 << 20;

std::vector<std::string> merged_environment(const std::vector<std::string>& additions) {
  std::map<std::string, std::string> by_name;
  const auto add = [&](const std::string& entry) {
    by_name[entry.substr(0, entry.find('='))] = entry;
  };
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  for (const auto& entry : additions) add(entry);
  std::vector<std::string> merged;
  merged.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) merged.push_back(entry);
  return merged;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// Reads both pipes at once, so that a full one cannot block the program, and closes them. False if
// the program writes too much.
bool drain(int output, int errors, ProgramResult& result) {
  std::array<pollfd, 2> pipes = {{{output, POLLIN, 0}, {errors, POLLIN, 0}}};
  std::array<char, 65536> buffer{};
  bool fits = true;
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (fits && poll(pipes.data(), pipes.size(), -1) < 0) continue;
    for (pollfd& pipe : pipes) {
      if (pipe.fd < 0 || (fits && pipe.revents == 0)) continue;
      const ssize_t size = fits ? read(pipe.fd, buffer.data(), buffer.size()) : 0;
      if (size > 0 && result.output.size() + result.errors.size() + size > kMaxOutputBytes) {
        fits = false;
      } else if (size > 0) {
        (pipe.fd == output ? result.output : result.errors).append(buffer.data(), size);
      } else if (size == 0 || errno != EINTR) {
        close(pipe.fd);
        pipe.fd = -1;
      }
    }
  }
  return fits;
}

}  // namespace

std::optional<ProgramResult> run_program(const Program& program) {
  const auto cannot_start = [&](int code) {
    return Error(fmt::format("cannot start {}: {}", program.arguments[0], std::strerror(code)),
                 "Check that it is an executable program");
  };
  std::array<int, 2> output{};
  std::array<int, 2> errors{};
  if (pipe2(output.data(), O_CLOEXEC) != 0 || pipe2(errors.data(), O_CLOEXEC) != 0) {
    throw cannot_start(errno);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  if (!program.share_errors) posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
  if (!program.share_input) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  auto arguments = program.arguments;
  auto variables = merged_environment(program.environment);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr,
                                   pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  close(errors[1]);

  ProgramResult result;
  const bool fits = drain(output[0], errors[0], result);
  if (failure == ENOENT) return std::nullopt;
  if (failure != 0) throw cannot_start(failure);
  if (!fits) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!fits) {
    throw Error(program.arguments[0] + " wrote over 256 MiB", "Run it by hand to see why");
  }
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

}  // namespace snug
