#include "cli/sample_run.h"

#include "base/yaml_comment.h"
#include "cli/output.h"
#include "cli/shared_flags.h"
#include "demo/sample.h"

namespace snug {
namespace {

constexpr const char* kNotice =
    "A sample cluster with generated data. For your own, run 'snug recommend -A'.";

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

Report run_on_sample(const Command& command, Session& session) {
  refuse_other_sources(command, session.flags());
  session.use(sample_estate(session.scope()));
  Report report = command.run(session);
  report.sections.insert(report.sections.begin(), {.blocks = {Paragraph{kNotice, Tone::kCaution}}});
  if (!report.yaml_file.empty()) report.yaml_file.insert(0, yaml_comment(kNotice));
  report.document.set("generated", true);
  // A CSV file has no place for it.
  if (chosen_format(session.flags()).name == "csv") print_message("note", Tone::kCaution, kNotice);
  return report;
}

}  // namespace snug
