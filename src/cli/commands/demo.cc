#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/sample_run.h"
#include "cli/shared_flags.h"
#include "report/views/fargate.h"
#include "report/views/fit.h"

namespace snug {
namespace {

// What plain `demo` ends with, and its examples.
std::vector<Example> tour() {
  return {
      {"Everything as one page, or with --out report.xlsx as a workbook", "report"},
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

// Another command's opening sections, and its key of the JSON.
void add_glimpse(Report& report, std::vector<Section> sections, const std::string& command,
                 const Doc& entry) {
  sections.front().title += " (snug " + command + ")";
  report.sections.insert(report.sections.end(), sections.begin(), sections.end());
  report.document.push(entry);
}

Report advice_and_glimpses(Session& session) {
  const ClusterState& state = session.objects();
  Report report = recommend_part(session, state, priced_advice(session, state));
  if (state.scope().is_everything()) {
    const FargateScan scan = fargate_bills(session, state);
    if (!scan.bills.empty()) {
      add_glimpse(report, {bills_section(scan)}, "fargate",
                  fargate_part(session, state, scan).document["fargate"]);
    }
    const Fit fit = fitted_pools(session, state, {});
    add_glimpse(report, pool_sections(fit.pools.front(), fit), "fit",
                fit_report(fit).document["pools"]);
  }
  report.sections.push_back(tour_section());
  return report;
}

Report run_demo(Session& session) {
  return run_on_sample({.name = "recommend", .run = advice_and_glimpses}, session);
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
      .run = run_demo,
  };
}

}  // namespace snug
