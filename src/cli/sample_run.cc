#include "cli/sample_run.h"

#include <fmt/format.h>

#include "base/yaml_comment.h"
#include "cli/output.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

std::string notice_for(const Command& command) {
  const bool needs_operands = !command.operands.empty() && !command.operands_are_files;
  return fmt::format("{} For your own, run 'snug {} {}'.", kSampleNotice, command.name,
                     needs_operands ? "--help" : "-A");
}

void refuse_other_sources(const Command& command, const Flags& flags) {
  for (const FlagGroup& group : {object_flags(), history_flags()}) {
    for (const Flag& flag : group.flags) {
      if (!flags.has(flag)) continue;
      throw Error("the demo reads only its sample, so it cannot go with " + flag.spelling(),
                  "Leave out 'demo' to run " + command.name + " on your own data");
    }
  }
}

}  // namespace

Report run_on_sample(const Command& command, Call& call) {
  refuse_other_sources(command, call.flags);
  call.request.sample = call.request.scope;
  Report report = command.report_on(call);
  const std::string notice = notice_for(command);
  report.sections.insert(report.sections.begin(), {.blocks = {Paragraph{notice, Tone::kCaution}}});
  if (!report.yaml_file.empty()) report.yaml_file.insert(0, yaml_comment(notice));
  report.generated = true;
  // A CSV file has no place for it.
  if (chosen_format(call.flags).name == "csv") print_message("note", Tone::kCaution, notice);
  return report;
}

}  // namespace snug
