#include "cli/output.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "cli/shared_flags.h"
#include "report/terminal/writer.h"

namespace snug {
namespace {

// Of a file that may be yet to be made.
std::filesystem::path place_of(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

bool is_same_file(const std::string& one, const std::string& other) {
  if (is_one_of(one, {"", "-"}) || is_one_of(other, {"", "-"})) return false;
  struct stat first {};
  struct stat second {};
  if (stat(one.c_str(), &first) != 0) return place_of(one) == place_of(other);
  return stat(other.c_str(), &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// The value of --out, which may be empty.
bool is_terminal(const std::string& path) {
  if (path.empty() || path == "-") return isatty(STDOUT_FILENO) != 0;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return false;
  const File device(std::fopen(path.c_str(), "ae"));
  return device && isatty(fileno(device.get())) != 0;
}

std::string usual_format(const Command& command) {
  for (const Flag& flag : flags_of(&command)) {
    if (flag.name == flag::kOutput.name) return flag.fallback;
  }
  return flag::kOutput.fallback;
}

// A file's bytes could steer a terminal, so they are made printable there and nowhere else.
std::string diff_for_people(const std::string& diff, const Terminal& terminal) {
  if (diff.empty()) return diff;
  TerminalWriter writer(terminal);
  for (std::string_view line : split(diff, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    writer.put(line, line.starts_with('+')   ? Tone::kGood
                     : line.starts_with('-') ? Tone::kDanger
                     : line.starts_with(' ') ? Tone::kPlain
                                             : Tone::kDim);
    writer.end_line();
  }
  return writer.text();
}

}  // namespace

const Format& chosen_format(const Flags& flags) {
  return flags.has(flag::kOutput) ? format_named(flags.value(flag::kOutput))
                                  : format_for_file(flags.value(flag::kOut));
}

std::string settle_output(Invocation& invocation) {
  Flags& flags = invocation.flags;
  const std::string path = invocation.command->writes_own_file ? "" : flags.value(flag::kOut);
  const std::string usual = usual_format(*invocation.command);
  std::string chosen;
  if (usual != flag::kOutput.fallback && !flags.has(flag::kOutput) &&
      format_for_file(path).name == flag::kOutput.fallback && !lower(path).ends_with(".txt")) {
    if (contains(path.substr(path.rfind('/') + 1), ".")) {
      throw Error("the extension of " + path + " names no format",
                  "End it in .html, .xlsx, .json or .md, or choose one with -o");
    }
    flags.given[flag::kOutput.name] = {usual};
    if (path.empty() && is_terminal(path)) {
      chosen = fmt::format("snug-{}.{}", invocation.command->name, usual);
      flags.given[flag::kOut.name] = {chosen};
    }
  }
  if (flags.has(flag::kOutput) && chosen_format(flags).name == "xlsx" && is_terminal(path)) {
    throw Error("a workbook cannot be shown in a terminal", invocation.command->writes_own_file
                                                                ? "Redirect it with > FILE.xlsx"
                                                                : "Add --out FILE.xlsx");
  }
  return chosen;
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
  for (const Flag& flag : flags_of(invocation.command)) {
    for (const std::string& path : invocation.flags.values(flag)) {
      if (flag.value == "FILE") protect_input(invocation.flags, path, flag.spelling());
      if (path.starts_with('@')) protect_input(invocation.flags, path.substr(1), flag.spelling());
    }
  }
}

bool prints_diff(const Flags& flags) {
  return is_one_of(chosen_format(flags).name, {"table", "wide"});
}

void try_report(const Report& report, const Flags& flags) {
  chosen_format(flags).render(report, {});
  const std::string path = flags.value(flag::kOut);
  if (path.empty() || path == "-") return;
  refuse_guarded_input(path);
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  if (access((access(path.c_str(), F_OK) == 0 ? path : folder).c_str(), W_OK) == 0) return;
  throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)),
              "Nothing was changed. Check the folder of --out and its permissions");
}

void write_report(const Report& report, const Flags& flags) {
  const Format& format = chosen_format(flags);
  const std::string path = flags.value(flag::kOut);
  const bool is_diff = report.diff && prints_diff(flags);
  const auto render = [&](const Terminal& terminal) {
    if (is_diff) return *report.diff;
    const bool as_it_is =
        !report.yaml_file.empty() && is_one_of(format.name, {"table", "wide", "yaml"});
    return as_it_is ? report.yaml_file : format.render(report, terminal);
  };
  const bool is_printed = path.empty() || path == "-";
  if (format.shape == ReportShape::kLazyDocument) {
    const Pieces json = [&](const OnPiece& on_piece) { stream_json_report(report, on_piece); };
    is_printed ? json(print_result) : write_file(path, json);
  } else if (is_printed) {
    const Terminal terminal = terminal_at(STDOUT_FILENO);
    const bool is_read = is_diff && isatty(STDOUT_FILENO) != 0;
    print_result(is_read ? diff_for_people(*report.diff, terminal) : render(terminal));
  } else {
    write_file(path, render({}));
  }
  if (is_diff) std::fputs(format.render(report, terminal_at(STDERR_FILENO)).c_str(), stderr);
}

void print_result(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (written || errno == EPIPE) return;
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
              "The result is incomplete. Check the free space where it goes");
}

void print_message(std::string_view label, Tone tone, std::string_view text) {
  TerminalWriter writer({.colour = terminal_at(STDERR_FILENO).colour});
  writer.put(fmt::format("{}:", label), tone);
  writer.skip(1);
  writer.put(text);
  writer.end_line();
  std::fputs(writer.text().c_str(), stderr);
}

}  // namespace snug
