#include "cli/call.h"
#include "cli/request_flags.h"
#include "engine/target.h"
#include "report/reports.h"

namespace snug {
namespace {

Report run_explain(Call& call) {
  if (call.operands.size() != 1 || call.operands[0].empty()) {
    throw Error("explain takes one workload", "Name it like shop/api, as recommend lists it");
  }
  const std::string& name = call.operands[0];
  if (const std::string ns = namespace_in(name); !ns.empty()) {
    default_to_namespace(call.request, call.flags, ns);
  }
  call.request.extras.managers = true;
  Target target;
  call.request.before_history = [&](ClusterState& state, const Warnings& /*warnings*/) {
    target = find_target(state, name);
    state.select_only(*target.workload);
    return true;
  };
  call.load();
  call.config.container = target.container;
  return explain_report(call.analyze({Job::kExplain}));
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
