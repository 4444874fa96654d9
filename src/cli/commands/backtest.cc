#include "cli/call.h"
#include "cli/output.h"
#include "report/reports.h"

namespace snug {
namespace {

const Flag kContinuous{
    "continuous", 0, "",
    "Also replay the loop of serve --resize, which sees only the past at each minute"};

Report run_backtest(Call& call) {
  Request& request = call.request;
  request.keeps_minutes = call.flags.has(kContinuous);
  if (request.keeps_minutes &&
      (request.store || (!request.snapshot.empty() && !request.names_history()))) {
    throw Error("--continuous replays minutes, and a store or a snapshot has only summaries",
                "Read the history from Prometheus or a usage file, with no --store");
  }
  // Bounded, so that one stray timestamp cannot ask for decades of minutes.
  if (!call.request.usage_files.empty()) call.request.default_history = 366 * kDay;
  call.load();
  const Analysis analysis = call.analyze({Job::kBacktest});
  return backtest_report(*analysis.backtest, call.data.state->history,
                         analysis.replay ? &*analysis.replay : nullptr, makes_page(call.flags));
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
                   {"What resizing in place would have done", "-n shop --continuous"},
                   {"From a file, with each container's result", "--usage usage.csv.gz -o json"}},
      .flags = {scope_flags(),
                object_flags(),
                history_flags(),
                {"Replay", {kContinuous}},
                judgement_flags(),
                price_flags(),
                output_flags()},
      .run = run_backtest,
  };
}

}  // namespace snug
