#include "report/views/owners.h"

#include "cli/call.h"
#include "cli/policy_flags.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

Report run_owners(Call& call) {
  call.request.extras.managers = true;
  call.request.need = HistoryNeed::kIfAtHand;
  call.load();
  call.require_objects("usage alone does not say who manages a workload",
                       "Add a cluster with --context, or files with -f");
  const Analysis analysis = call.analyze({Job::kOwners});
  return owners_report(*analysis.state, analysis.advice.rows, analysis.advice.pricing);
}

}  // namespace

Command owners_command() {
  return {
      .name = "owners",
      .summary = "Say who manages each workload, and what the team can change",
      .description =
          "Traces each workload to its manager: Argo CD, Flux, Helm, an operator, the platform or "
          "nobody. It groups them by what the team can do, with their requests, and their savings "
          "if there is history. -o wide shows the evidence. A FILE is the same as -f FILE.",
      .operands = "[FILE...]",
      .examples = {{"The whole cluster", "-A"},
                   {"One node pool, with the evidence", "-A --pool system -o wide"}},
      .flags = {scope_flags(), object_flags(), history_flags(), judgement_flags(), price_flags(),
                output_flags()},
      .run = run_owners,
      .operands_are_files = true,
  };
}

}  // namespace snug
