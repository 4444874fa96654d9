#include "report/views/dns.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.h"
#include "base/files.h"
#include "cli/judgement.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "dns/review.h"
#include "policy/rules/dns.h"

namespace snug {
namespace {

const Flag kAddonConfig{"addon-config", 0, "FILE",
                        "The configuration values of EKS's CoreDNS add-on, or the output of aws "
                        "eks describe-addon. No cluster is contacted unless --kubeconfig or "
                        "--context is given too"};
const Flag kAddonVersion{"addon-version", 0, "VERSION",
                         "The add-on's version, such as v1.11.4-eksbuild.2"};
const Flag kAddonSchema{"addon-schema", 0, "FILE",
                        "The output of aws eks describe-addon-configuration. It outranks what "
                        "snug knows of versions and keys"};

Addon addon_from(const Flags& flags, Warnings& warnings) {
  const auto read = [&](const Flag& flag, auto reader) {
    const std::string path = flags.value(flag);
    return flags.has(flag) ? reader(read_text(path), name_of_file(path)) : Addon{};
  };
  Addon addon = read(kAddonConfig, read_addon_config);
  if (flags.has(kAddonVersion)) {
    addon.version = parse_addon_version(flags.value(kAddonVersion));
    if (!addon.version) {
      throw bad_value(flags, kAddonVersion, "a version of the add-on",
                      "Write it like v1.11.4-eksbuild.2");
    }
  }
  Addon described = read(kAddonSchema, read_addon_schema);
  addon.schema = std::move(described.schema);
  if (!addon.version) addon.version = described.version;
  if (addon.version && described.version && addon.version != described.version) {
    warnings.add(
        fmt::format("the schema is that of {}, and the add-on is {}. snug follows the schema.",
                    described.version->text(), addon.version->text()));
  }
  return addon;
}

bool names_objects(const Flags& flags) {
  return std::ranges::any_of(object_flags().flags, [&](const Flag& one) {
    return flags.has(one) && one.name != flag::kRequestTimeout.name;
  });
}

Report run(Session& session) {
  const Flags& flags = session.flags();
  const std::optional<Severity> threshold = fail_on(flags);
  const Addon addon = addon_from(flags, session.warnings());
  if (!flags.has(flag::kAllNamespaces)) session.default_to_namespace("kube-system");
  session.also_read({.dns = true});
  const Estate nothing(Inventory{}, {});
  const Estate& estate = addon.values && !names_objects(flags) ? nothing : session.objects();

  const std::vector<DnsSetup> setups = find_dns_setups(estate, session.policy().platform, addon);
  if (setups.empty()) {
    throw Error("found no Deployment of CoreDNS or kube-dns",
                "Name its namespace with -n, its manifest with -f, or the EKS add-on's values "
                "with --addon-config");
  }
  std::vector<DnsServer> servers;
  for (const DnsSetup& setup : setups) servers.push_back(review_dns(setup));
  return dns_report(servers, judge_dns(setups, estate, session.policy(), session.warnings()),
                    threshold);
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
      .flags = {scope_flags(),
                object_flags(),
                {"EKS add-on", {kAddonConfig, kAddonVersion, kAddonSchema}},
                judgement_flags(),
                finding_flags(),
                output_flags()},
      .run = run,
      .operands_are_files = true,
  };
}

}  // namespace snug
