#include "report/reports.h"

#include "cli/call.h"
#include "cli/login_flags.h"
#include "engine/doctor.h"

namespace snug {
namespace {

const Flag kForService{"serve", 0, "", "Also try the watches that snug serve opens"};

Report run_doctor(Call& call) {
  call.refuse_sample();
  const bool names_cluster = call.flags.has(flag::kKubeconfig) || call.flags.has(flag::kContext);
  const Checkup checkup =
      examine(call.request, {names_cluster, call.flags.has(kForService)}, call.env, call.warnings);
  return doctor_report(checkup, shortfalls_of(checkup, call.warnings));
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Check the permissions and metrics that snug needs",
      .description =
          "Tries each permission and metric that snug uses, and says how far back the history "
          "goes, what each missing one costs you and how to get it. It exits with 3 if recommend "
          "would lack something that it needs.",
      .examples = {{"The whole cluster and its Prometheus", "-A"},
                   {"A login for one namespace", "-n shop"},
                   {"A given Prometheus", "--prometheus http://localhost:9090"}},
      .flags = {flags_without(scope_flags(), "Namespaces",
                              {flag::kSelector, flag::kPool, flag::kWorkload}),
                cluster_flags(),
                {"Permissions", {kForService}},
                flags_without(history_flags(), "Metrics", {flag::kUsage, flag::kStore}),
                login_flags(),
                output_flags()},
      .run = run_doctor,
  };
}

}  // namespace snug
