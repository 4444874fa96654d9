#include "base/csv.h"
#include "base/os/files.h"
#include "cli/addon_flags.h"
#include "cli/call.h"

namespace snug {
namespace {

const Flag kProfile{"fargate-profile", 0, "FILE",
                    "Price the workloads that these profiles would move to Fargate: eksctl's "
                    "ClusterConfig, or the output of aws eks describe-fargate-profile. Repeatable"};

std::vector<ProfileSelector> profiles_from(const Flags& flags) {
  std::vector<ProfileSelector> selectors;
  for (const std::string& path : flags.values(kProfile)) {
    const auto read = read_fargate_profiles(read_text(path), name_of_file(path));
    selectors.insert(selectors.end(), read.begin(), read.end());
  }
  return selectors;
}

Analysis analyze_fargate(Call& call) {
  Config& config = call.config;
  config.fargate_profiles = profiles_from(call.flags);
  config.addon = addon_from(call.flags, call.warnings);
  call.request.extras.volumes =
      !config.fargate_profiles.empty() || config.policy.platform.forced == Platform::kFargate;
  call.request.need = HistoryNeed::kIfAtHand;
  call.request.before_history = [&](const ClusterState& state, const Warnings& /*warnings*/) {
    return has_fargate_bills(state, config);
  };
  if (!stands_alone(config.addon, call.flags)) call.load();
  call.require_objects("usage alone does not say what pods request",
                       "Add the manifests with -f, or a cluster with --context");
  return call.analyze({Job::kFargate});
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
          "it. With files, or --platform fargate, it prices workloads as if they ran there. A FILE "
          "is the same as -f FILE.",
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
      .analyze = analyze_fargate,
      .operands_are_files = true,
  };
}

}  // namespace snug
