#include "cli/output.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "demo/sample.h"

namespace snug {
namespace {

constexpr const char* kNotice =
    "A sample cluster with generated data. For your own, run 'snug recommend -A'.";

Report run(Session& session) {
  session.use(sample_estate(session.scope()));
  Report report = command_named("recommend").run(session);
  report.sections.insert(report.sections.begin(), {.blocks = {Paragraph{kNotice, Tone::kCaution}}});
  report.document.set("generated", true);
  // A CSV file has no place for it.
  if (chosen_format(session.flags()).name == "csv") print_message("note", Tone::kCaution, kNotice);
  return report;
}

}  // namespace

Command demo_command() {
  return {
      .name = "demo",
      .summary = "Try it on a generated sample cluster",
      .description =
          "Runs recommend on a built-in sample cluster with a week of generated history. It needs "
          "no cluster and no network.",
      .examples = {{"The table", ""}, {"The same as a page to pass around", "--out demo.md"}},
      .flags = {scope_flags(), output_flags()},
      .run = run,
  };
}

}  // namespace snug
