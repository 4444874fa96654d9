#include "cli/addon_flags.h"
#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

Report run_dns(Session& session) {
  const Flags& flags = session.flags();
  const std::optional<Severity> threshold = fail_on(flags);
  const Addon addon = addon_from(flags, session.warnings());
  if (!flags.has(flag::kAllNamespaces)) session.default_to_namespace("kube-system");
  session.also_read({.dns = true});
  const ClusterState nothing(Inventory{}, {});
  const ClusterState& state = stands_alone(addon, flags) ? nothing : session.objects();

  const std::vector<DnsSetup> setups = find_dns_setups(state, session.policy().platform, addon);
  if (setups.empty()) {
    throw Error("found no Deployment of CoreDNS or kube-dns",
                "Name its namespace with -n, its manifest with -f, or the EKS add-on's values "
                "with --addon-config");
  }
  return dns_part(session, state, setups, threshold);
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
      .run = run_dns,
      .operands_are_files = true,
  };
}

}  // namespace snug
