#include "cli/addon_flags.h"
#include "cli/call.h"
#include "cli/request_flags.h"

namespace snug {
namespace {

Analysis analyze_dns(Call& call) {
  call.config.fail_on = fail_on(call.flags);
  call.config.addon = addon_from(call.flags, call.warnings);
  if (!call.request.all_namespaces) default_to_namespace(call.request, call.flags, "kube-system");
  call.request.extras.dns = true;
  call.request.need = HistoryNeed::kNone;
  if (!stands_alone(call.config.addon, call.flags)) call.load();
  return call.analyze({Job::kDns});
}

}  // namespace

Command dns_command() {
  return {
      .name = "dns",
      .summary = "Check that CoreDNS survives a lost node, and print the fix",
      .description =
          "Checks the spreading, replicas, autoscaling, disruption budget and memory of cluster "
          "DNS, and prints the configuration that mends them. It reads kube-system unless told "
          "otherwise, and exits with 1 on an error. A FILE is the same as -f FILE.",
      .operands = "[FILE...]",
      .examples = {{"The current cluster", ""},
                   {"What aws eks describe-addon printed", "--addon-config addon.json"},
                   {"A manifest, failing on warnings too", "-f coredns.yaml --fail-on warning"}},
      .flags = {scope_flags(), object_flags(), addon_flags(), judgement_flags(), finding_flags(),
                output_flags()},
      .analyze = analyze_dns,
      .operands_are_files = true,
  };
}

}  // namespace snug
