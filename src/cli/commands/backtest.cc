#include "cli/call.h"
#include "report/reports.h"

namespace snug {
namespace {

Report run_backtest(Call& call) {
  // Bounded, so that one stray timestamp cannot ask for decades of minutes.
  if (!call.request.usage_files.empty()) call.request.default_history = 366 * kDay;
  call.load();
  return backtest_report(*call.analyze({Job::kBacktest}).backtest, call.data.state->history);
}

}  // namespace

Command backtest_command() {
  return {
      .name = "backtest",
      .summary = "Score each strategy on days that it had not seen",
      .description =
          "Lets each strategy learn from the earlier days, and scores it and today's requests on "
          "the later ones: what is reserved, what goes unused, and how often usage passes the "
          "request, the limit and a node's memory. It needs over 2 days of history. Without "
          "--history, a usage file is read from its start.",
      .examples = {{"Every namespace", "-A"},
                   {"From a file, with each container's result", "--usage usage.csv.gz -o json"}},
      .flags = {scope_flags(), object_flags(), history_flags(), judgement_flags(), output_flags()},
      .run = run_backtest,
  };
}

}  // namespace snug
