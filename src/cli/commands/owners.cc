#include "cli/call.h"

namespace snug {
namespace {

Analysis analyze_owners(Call& call) {
  call.request.extras.managers = true;
  call.request.need = HistoryNeed::kIfAtHand;
  call.load();
  call.require_objects("usage alone does not say who manages a workload",
                       "Add a cluster with --context, or files with -f");
  return call.analyze({Job::kOwners});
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
      .analyze = analyze_owners,
      .operands_are_files = true,
  };
}

}  // namespace snug
