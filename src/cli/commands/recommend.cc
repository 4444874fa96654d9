#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

Report run_recommend(Session& session) {
  const ClusterState& state = session.objects_with_history();
  PricedAdvice advice = priced_advice(session, state);
  if (!makes_page(session)) session.release_summaries();
  return recommend_part(session, state, std::move(advice));
}

}  // namespace

Command recommend_command() {
  return {
      .name = "recommend",
      .summary = "Say what each container should request, and why",
      .description =
          "Suggests CPU and memory requests and limits for each container, from its history in "
          "Prometheus or in a usage file. A container with too little history gets no number, "
          "and the reason. Nothing in the cluster is changed.",
      .examples = {{"Every namespace, with the Prometheus that runs in the cluster", "-A"},
                   {"One namespace, with the reasons in full",
                    "-n shop --prometheus http://localhost:9090 -o wide"},
                   {"From a file, with no cluster", "--usage usage.csv.gz --out advice.csv"}},
      .flags = {scope_flags(), object_flags(), history_flags(), judgement_flags(), price_flags(),
                output_flags()},
      .run = run_recommend,
  };
}

}  // namespace snug
