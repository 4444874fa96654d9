#include "cli/command.h"

#include "base/os/system.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/login_flags.h"
#include "cli/output.h"
#include "report/reports.h"
#include "report/views/inputs.h"

namespace snug {

Command recommend_command();
Command explain_command();
Command owners_command();
Command backtest_command();
Command check_command();
Command init_command();
Command fix_command();
Command resize_command();
Command defaults_command();
Command dns_command();
Command fargate_command();
Command fit_command();
Command snapshot_command();
Command compare_command();
Command doctor_command();
Command record_command();
Command report_command();
Command serve_command();
Command demo_command();
Command completion_command();
Command man_command();

const std::vector<Command>& commands() {
  static const std::vector<Command> kCommands = {
      recommend_command(), explain_command(), owners_command(),  backtest_command(),
      check_command(),     init_command(),    fix_command(),     resize_command(),
      defaults_command(),  dns_command(),     fargate_command(), fit_command(),
      snapshot_command(),  compare_command(), doctor_command(),  record_command(),
      report_command(),    serve_command(),   demo_command(),    completion_command(),
      man_command(),
  };
  return kCommands;
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const auto guess = closest(name, names);
  throw Error("there is no command '" + excerpt(name) + "'",
              (guess ? "Did you mean '" + *guess + "'? " : "") + "'snug --help' lists them");
}

Report Command::report_on(Call& call) const {
  Report report =
      run != nullptr ? run(call) : report_of(analyze(call), chosen_format(call.flags).shape);
  if (call.request.manifests)
    report.document.set("inputs", inputs_document(call.data.state->inputs));
  // The text to come is as large as the analysis that a document no longer needs.
  release_free_memory();
  return report;
}

std::vector<FlagGroup> Command::all_flags() const {
  std::vector<FlagGroup> groups = flags;
  const auto history = std::ranges::find(groups, history_flags().title, &FlagGroup::title);
  if (history != groups.end()) groups.insert(history + 1, login_flags());
  groups.push_back(general_flags());
  return groups;
}

bool Command::takes(std::string_view flag_name) const {
  return std::ranges::count(flags_of(this), flag_name, &Flag::name) > 0;
}

std::vector<Flag> flags_of(const Command* only) {
  std::vector<Flag> flags;
  for (const Command& command : commands()) {
    if (only != nullptr && &command != only) continue;
    for (const FlagGroup& group : command.all_flags()) {
      flags.insert(flags.end(), group.flags.begin(), group.flags.end());
    }
  }
  return flags;
}

}  // namespace snug
