#include "sizing/backtest.h"

#include "cli/judgement.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "report/views/backtest.h"

namespace snug {
namespace {

Report run_backtest(Session& session) {
  session.default_to_whole_files();
  const ClusterState& state = session.objects_with_history();
  return backtest_report(backtest(state, session.settings()), state.history);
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
