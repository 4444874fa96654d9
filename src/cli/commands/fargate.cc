#include "base/csv.h"
#include "base/os/files.h"
#include "cli/addon_flags.h"
#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

const Flag kProfile{"fargate-profile", 0, "FILE",
                    "Ask what if for the workloads that these profiles select: eksctl's "
                    "ClusterConfig, or the output of aws eks describe-fargate-profile. Repeatable"};

std::vector<ProfileSelector> profiles_from(const Flags& flags) {
  std::vector<ProfileSelector> selectors;
  for (const std::string& path : flags.values(kProfile)) {
    const auto read = read_fargate_profiles(read_text(path), name_of_file(path));
    selectors.insert(selectors.end(), read.begin(), read.end());
  }
  return selectors;
}

Report run_fargate(Session& session) {
  const Flags& flags = session.flags();
  const Policy& policy = session.policy();
  const std::vector<ProfileSelector> profiles = profiles_from(flags);
  const Addon addon = addon_from(flags, session.warnings());
  const bool addon_alone = stands_alone(addon, flags);
  session.also_read({.volumes = !profiles.empty() || policy.platform.forced == Platform::kFargate});
  const ClusterState nothing(Inventory{}, {});
  const ClusterState& state = addon_alone ? nothing : session.objects();
  if (!state.has_objects) {
    throw Error("usage alone does not say what pods request",
                "Add the manifests with -f, or a cluster with --context");
  }

  FargateScan scan = fargate_bills(session, state, addon, profiles);
  if (!addon_alone && !scan.bills.empty()) session.objects_with_optional_history();
  return fargate_part(session, state, std::move(scan));
}

}  // namespace

Command fargate_command() {
  return {
      .name = "fargate",
      .summary = "Total what Fargate's rounding wastes, and fill or drop each size",
      .description =
          "Shows the size that EKS Fargate bills for each workload, and what is paid for and not "
          "requested. Fill raises requests to all of that size at no cost. Drop is the smallest "
          "trim that reaches a cheaper one; history, if there is any, says whether usage allows "
          "it. Files, or --platform fargate, ask what if. A FILE is the same as -f FILE.",
      .operands = "[FILE...]",
      .examples = {{"The Fargate pods of the whole cluster", "-A"},
                   {"What if a chart ran on Fargate", "-f charts/shop --region eu-west-1"},
                   {"Only what a cluster's profiles select",
                    "-f deploy --fargate-profile cluster.yaml"},
                   {"The CoreDNS add-on", "--addon-config addon.json"}},
      .flags = {scope_flags(),
                object_flags(),
                history_flags(),
                {"Fargate", {kProfile}},
                addon_flags(),
                judgement_flags(),
                price_flags(),
                output_flags()},
      .run = run_fargate,
      .operands_are_files = true,
  };
}

}  // namespace snug
