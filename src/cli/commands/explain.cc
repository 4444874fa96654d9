#include "sizing/explain.h"

#include "check/exemptions.h"
#include "cli/judgement.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "cli/target.h"
#include "report/views/explain.h"
#include "sizing/advise.h"

namespace snug {
namespace {

Report run_explain(Session& session) {
  if (session.operands().size() != 1 || session.operands()[0].empty()) {
    throw Error("explain takes one workload", "Name it like shop/api, as recommend lists it");
  }
  const std::string& name = session.operands()[0];
  if (const std::string ns = namespace_in(name); !ns.empty()) session.default_to_namespace(ns);
  session.also_read({.managers = true});
  const Target target = find_target(session.objects(), name);
  const ClusterState& state = session.history_of_only(*target.workload);
  const std::vector<Explanation> containers =
      explain(state, with_exemptions(session.settings(), state, session.policy()),
              session.policy().platform, target.container);
  for (const Explanation& one : containers)
    warn_if_too_large(one.chosen.advice, session.warnings());
  return explain_report(target.workload->key, containers, state.history);
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Show the evidence behind one workload's numbers",
      .description =
          "Shows a workload's usage as a chart, the evidence and reasons behind each number, what "
          "the other strategies would say, and the YAML to copy. Add /CONTAINER for one container, "
          "or put KIND/ before the workload. Only that workload's history is read.",
      .operands = "NAMESPACE/WORKLOAD",
      .examples = {{"Every container of a workload", "shop/api"},
                   {"One container, named as for kubectl", "-n shop deploy/checkout/istio-proxy"}},
      .flags = {scope_flags(), object_flags(), history_flags(), judgement_flags(), output_flags()},
      .run = run_explain,
  };
}

}  // namespace snug
