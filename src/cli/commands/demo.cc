#include "cli/judgement.h"
#include "cli/sample_run.h"
#include "cli/shared_flags.h"
#include "demo/sample.h"

namespace snug {
namespace {

// What plain `demo` ends with, and its examples.
std::vector<Example> tour() {
  return {
      {"One workload's usage, and why it gets its numbers", "explain shop/image-worker"},
      {"Who manages each workload, and what the team can change", "owners"},
      {"How each strategy does on days that it had not seen", "backtest"},
      {"The reasons and the evidence in full", "recommend -n shop -o wide"},
      {"Missing requests and harmful limits", "check"},
      {"The patches that apply the advice", "fix -n shop"},
      {"Defaults at admission, and where they would do harm", "defaults"},
      {"Both CoreDNS replicas on one node, and the fix", "dns"},
      {"Fewer or cheaper nodes, once the advice is applied", "fit --use suggested"},
      {"What Fargate's rounding wastes", "fargate"},
      {"A rollout that went wrong", "compare"},
  };
}

Section tour_section() {
  Table table{.columns = {{"Run", Column::Kind::kName}, {"To see", Column::Kind::kNote}}};
  for (const Example& stop : tour()) {
    table.rows.push_back(
        {text_cell("snug demo " + stop.arguments), text_cell(stop.purpose, Tone::kDim)});
  }
  return {.title = "More to try on this sample", .blocks = {table}};
}

// Another command's first sections, and its key of the JSON.
void add_glimpse(Report& report, Session& session, const std::string& command, int sections,
                 const char* key) {
  session.use(sample_estate({}));
  Report other = command_named(command).run(session);
  other.sections.resize(sections);
  other.sections.front().title += " (snug " + command + ")";
  report.sections.insert(report.sections.end(), other.sections.begin(), other.sections.end());
  report.document.set(key, other.document[key]);
}

Report run(Session& session) {
  const Scope scope = session.scope();
  Report report = run_on_sample(command_named("recommend"), session);
  if (scope.is_everything()) {
    add_glimpse(report, session, "fargate", 1, "fargate");
    add_glimpse(report, session, "fit", 2, "pools");
  }
  report.sections.push_back(tour_section());
  return report;
}

}  // namespace

Command demo_command() {
  std::vector<Example> examples = tour();
  examples.insert(examples.begin(), {"What each container should request", ""});
  return {
      .name = "demo",
      .summary = "Try any command on a generated sample cluster",
      .description =
          "Runs recommend, or another command with its own flags, on a built-in sample cluster "
          "with a week of generated history. It needs no cluster and no network.",
      .operands = "[COMMAND]",
      .examples = examples,
      .flags = {scope_flags(), judgement_flags(), price_flags(), output_flags()},
      .run = run,
  };
}

}  // namespace snug
