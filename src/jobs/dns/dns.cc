#include "dns/dns.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/rule_ids.h"
#include "dns/fix_parts.h"
#include "fargate/billing.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

std::vector<std::string> unknowns_of(const DnsSetup& setup) {
  std::vector<std::string> unknowns;
  const bool on_eks = setup.provider == DnsProvider::kEks;
  if (on_eks && setup.scaler == DnsScaler::kUnknown && !setup.needs_newer_addon()) {
    unknowns.emplace_back(
        "EKS's own autoscaler cannot be seen from inside the cluster. To check it, give "
        "'snug dns --addon-config' the output of 'aws eks describe-addon'.");
  }
  if (on_eks && !can_autoscale(setup.addon).has_value()) {
    unknowns.emplace_back(
        "The add-on's version is unknown, and old ones refuse autoScaling. To check it, use "
        "'snug dns --addon-version' or 'snug dns --addon-schema'.");
  }
  if (setup.nodes.empty() && !setup.on_fargate) {
    unknowns.emplace_back(
        "No nodes were read. Required spreading needs a node for each replica, and leaves the "
        "others Pending.");
  }
  return unknowns;
}

DnsFix fix_of(const DnsSetup& setup, const AskedRules& asked) {
  if (setup.is_locked()) return provider_fix(setup);
  if (setup.provider != DnsProvider::kEks) return deployment_fix(setup, asked);
  if (setup.addon.values) return addon_fix(setup, asked);
  // New values take the place of whatever gives it spreading and autoscaling today.
  AskedRules anew = asked;
  anew.insert({rule_id::kDnsSpreadSoft, rule_id::kDnsAutoscalingOff});
  DnsFix fix = addon_fix(setup, anew);
  if (setup.origin.file.empty()) return fix;
  // A manifest may be of a CoreDNS that the team runs itself, and `fix` edits it.
  DnsFix own = deployment_fix(setup, asked);
  fix.patch = own.patch;
  if (!own.patch.is_null()) fix.snippets.push_back(std::move(own.snippets.front()));
  return fix;
}

AddonUpdate values_that_set(const Resources& resources, const DnsSetup& setup, bool what_if) {
  AddonUpdate fix{.configuration_values = setup.values.repaired};
  Doc& values = fix.configuration_values;
  values.set("resources", with_amounts(values["resources"], resources));

  for (const ValueProblem& problem : setup.values.problems) {
    fix.cautions.push_back(problem.message + " " + problem.fix);
  }
  if (!setup.addon.values) {
    fix.cautions.emplace_back(
        "These values are for an add-on that has none, and the AWS CLI's command checks that. To "
        "keep yours, give 'snug dns --addon-config' the output of 'aws eks describe-addon'.");
  } else if (what_if && lower(values["computeType"].text()) != "fargate") {
    fix.cautions.emplace_back(
        "To run on Fargate, the add-on may also need computeType: Fargate, and a profile that "
        "selects it.");
  }
  if (setup.addon.values && values.find("autoScaling") != nullptr &&
      can_autoscale(setup.addon) == false) {
    fix.cautions.emplace_back("This version of the add-on refuses autoScaling: see snug dns.");
  }
  fix.snippets = addon_snippets(values, setup.addon, setup.addon_version());
  return fix;
}

}  // namespace

DnsServer review_dns(const DnsSetup& setup, const AskedRules& asked) {
  DnsServer server{.key = setup.key,
                   .provider = setup.provider,
                   .addon_version = setup.addon_version(),
                   .replicas = setup.replicas,
                   .spreading = setup.on_fargate ? Spreading::kFargate : spreading_of(setup),
                   .scaler = setup.scaler,
                   .has_budget = setup.has_budget,
                   .unknowns = unknowns_of(setup),
                   .fix = fix_of(setup, asked)};
  for (const DnsHold& held : server.fix.held) server.fix.cautions.push_back(held.reason);
  return server;
}

void add_addon_bill(FargateScan& scan, const DnsSetup& setup) {
  if (setup.provider != DnsProvider::kEks) return;
  auto bill = std::ranges::find(scan.bills, setup.key, &Bill::key);
  if (setup.addon.values && (bill == scan.bills.end() || bill->what_if)) {
    if (bill == scan.bills.end()) bill = scan.bills.emplace(bill);
    *bill = bill_of(setup.key, admitted({.containers = {setup.server}}, {}), setup.replicas, scan);
  }
  if (bill == scan.bills.end() || !bill->fill || bill->fill->is_withheld()) return;
  if (const Container* server = bill->fill->spec.find(setup.server.name)) {
    bill->addon = values_that_set(server->resources, setup, bill->what_if);
  }
}

}  // namespace snug
