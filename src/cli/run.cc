#include "cli/run.h"

#include <unistd.h>

#include <cstdlib>
#include <new>
#include <optional>
#include <span>

#include <algorithm>
#include <cstdio>
#include <string_view>
#include "base/http/retry_budget.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/os/progress_line.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/completion.h"
#include "cli/contexts.h"
#include "cli/help.h"
#include "cli/output.h"

namespace snug {
namespace {

constexpr std::size_t kHeadBytes = 1024;

// JSON, YAML, a baseline, and the objects of `defaults`.
constexpr std::string_view kStarts[] = {"{\n  \"schema\": 1,\n", "schema: 1\n",
                                        "{\"snug_baseline\"",
                                        "# Admission objects for the defaults in "};
// A page, and SARIF.
constexpr std::string_view kMarks[] = {" · snug</title>", "sarif-2.1.0.json\""};

// Whether the file is empty, or is what an earlier run wrote. One that lies among the manifests is
// read with them, and a second run may still replace it.
bool is_own_result(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return false;
  std::string head(kHeadBytes, '\0');
  head.resize(std::fread(head.data(), 1, head.size(), file.get()));
  return head.empty() ||
         std::ranges::any_of(kStarts, [&](auto start) { return head.starts_with(start); }) ||
         std::ranges::any_of(kMarks, [&](auto mark) { return contains(head, mark); });
}

enum ExitCode : std::uint8_t { kDone = 0, kFindings = 1, kNoResult = 2, kIncomplete = 3 };

// What a command leaves. Taking a large result apart just before exit would cost a tenth of the
// run.
struct Run {
  Warnings warnings;
  std::optional<Call> call;
  Report report;
};

Report report_of(const Invocation& invocation, Run& run) {
  const Env env{.retries = std::make_shared<RetryBudget>(), .progress = show_progress_line};
  if (!invocation.on_sample && names_several_contexts(invocation.flags)) {
    return run_on_each_context(invocation, env, run.warnings);
  }
  Call& call = run.call.emplace(invocation, env, run.warnings);
  return call.on_sample ? run_on_sample(*call.command, call) : call.command->report_on(call);
}

ExitCode run_command(Invocation invocation, Run& run) {
  if (invocation.command->operands_are_files) {
    for (const std::string& path : invocation.operands) {
      invocation.flags.given[flag::kFilename.name].push_back(path);
    }
  }
  // Mistakes in the output flags should show before a long read, not after it.
  const std::string chosen_file = settle_output(invocation);
  Flags report_flags = invocation.flags;
  if (invocation.command->writes_own_file) report_flags.given.erase(flag::kOut.name);
  chosen_format(report_flags);
  protect_inputs(invocation);
  const InputGuard guard([&](const std::string& path) {
    return is_own_result(path) ||
           (invocation.command->name == "init" && last_name_of(path).starts_with(".snug"));
  });

  Report& report = run.report = report_of(invocation, run);
  const Warnings& warnings = run.warnings;
  report.warnings = warnings.messages;
  report.complete = !warnings.incomplete;
  write_report(report, report_flags);
  if (!chosen_file.empty()) {
    print_result("Wrote " + chosen_file + ". Open it in a browser, or choose a file with --out.\n");
  }
  if (warnings.incomplete) return kIncomplete;
  return report.fails ? kFindings : kDone;
}

// The words to complete, if a shell's script or kubectl is what asks.
std::optional<std::span<const std::string>> words_to_complete(std::span<const std::string> line) {
  if (line[0].ends_with("kubectl_complete-snug")) return line.subspan(1);
  if (line.size() > 1 && line[1] == "__complete") return line.subspan(2);
  return std::nullopt;
}

ExitCode dispatch(const std::vector<std::string>& command_line, Run& run) {
  if (const auto words = words_to_complete(command_line)) {
    print_result(completion_reply(*words));
    return kDone;
  }
  const std::string program = command_line[0].ends_with("kubectl-snug") ? "kubectl snug" : "snug";
  const Invocation invocation =
      parse_arguments(program, {command_line.begin() + 1, command_line.end()});
  const Command* command = invocation.command;
  if (invocation.flags.has(flag::kVersion)) {
    print_result("snug " SNUG_VERSION "\n");
  } else if (invocation.flags.has(flag::kHelp) || command_line.size() == 1) {
    const Terminal terminal = terminal_at(STDOUT_FILENO);
    print_result(command != nullptr ? command_help(program, *command, terminal)
                                    : program_help(program, terminal));
  } else if (command == nullptr) {
    throw Error("no command was given",
                "Try '" + program + " recommend' with those flags, or '" + program + " --help'");
  } else {
    return run_command(invocation, run);
  }
  return kDone;
}

}  // namespace

void run_command_line(const std::vector<std::string>& command_line) {
  Run run;
  ExitCode code = kNoResult;
  std::string failure;
  try {
    code = dispatch(command_line, run);
  } catch (const Error& error) {
    failure = error.what();
  } catch (const std::bad_alloc&) {
    failure = "out of memory. Narrow the run with -n, or shorten --history.";
  } catch (const std::exception& error) {
    failure = std::string("a fault in snug itself: ") + error.what() + ". Please report it.";
  } catch (...) {
    failure = "a fault in snug itself. Please report it.";
  }
  // After the result, so that a long table does not scroll them away.
  for (const std::string& warning : run.warnings.messages) {
    print_message("warning", Tone::kCaution, warning);
  }
  if (!failure.empty()) print_message("error", Tone::kDanger, failure);
  std::exit(code);
}

}  // namespace snug
