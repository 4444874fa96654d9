#include "cli/output.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/files.h"
#include "cli/shared_flags.h"
#include "report/terminal/pen.h"

namespace snug {
namespace {

bool is_same_file(const std::string& one, const std::string& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace

const Format& chosen_format(const Flags& flags) {
  return flags.has(flag::kOutput) ? format_named(flags.value(flag::kOutput))
                                  : format_for_file(flags.value(flag::kOut));
}

void protect_input(const Flags& flags, const std::string& path, const std::string& reader) {
  if (!is_same_file(path, flags.value(flag::kOut))) return;
  throw Error(fmt::format("--out would replace {}, which {} reads", path, reader),
              "Choose another name");
}

void protect_inputs(const Invocation& invocation) {
  for (const std::string& path : invocation.operands) {
    protect_input(invocation.flags, path, invocation.command->name);
  }
  for (const FlagGroup& group : invocation.command->flags) {
    for (const Flag& flag : group.flags) {
      for (const std::string& path : invocation.flags.values(flag)) {
        if (flag.value == "FILE") protect_input(invocation.flags, path, flag.spelling());
      }
    }
  }
}

void write_report(const Report& report, const Flags& flags) {
  const Format& format = chosen_format(flags);
  const std::string path = flags.value(flag::kOut);
  const auto render = [&](const Terminal& terminal) {
    const bool as_it_is =
        !report.yaml_file.empty() && is_one_of(format.name, {"table", "wide", "yaml"});
    return as_it_is ? report.yaml_file : format.render(report, terminal);
  };
  if (path.empty() || path == "-") {
    print_result(render(terminal_at(STDOUT_FILENO)));
  } else {
    write_file(path, render({}));
  }
}

void print_result(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (written || errno == EPIPE) return;
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
              "The result is incomplete. Check the free space where it goes");
}

void print_message(std::string_view label, Tone tone, std::string_view text) {
  Pen pen({.colour = terminal_at(STDERR_FILENO).colour});
  pen.put(fmt::format("{}:", label), tone);
  pen.skip(1);
  pen.put(text);
  pen.end_line();
  std::fputs(pen.text().c_str(), stderr);
}

}  // namespace snug
