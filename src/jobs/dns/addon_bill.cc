#include "dns/addon_bill.h"

#include <algorithm>

#include "base/text.h"
#include "dns/fix_parts.h"
#include "dns/fixes.h"
#include "fargate/billing.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

AddonUpdate values_that_set(const Resources& resources, const DnsSetup& setup, bool what_if) {
  AddonUpdate fix{.configuration_values = setup.values.repaired};
  Doc block = fix.configuration_values["resources"];
  write_resources(block, resources);
  fix.configuration_values.set("resources", std::move(block));

  for (const ValueProblem& problem : setup.values.problems) {
    fix.cautions.push_back(problem.message + " " + problem.fix);
  }
  if (!setup.addon.values) {
    fix.cautions.emplace_back(
        "These values are for an add-on that has none, and the AWS CLI's command checks that. To "
        "keep yours, give --addon-config the output of 'aws eks describe-addon'.");
  } else if (what_if && lower(fix.configuration_values["computeType"].text()) != "fargate") {
    fix.cautions.emplace_back(
        "To run on Fargate, the add-on may also need computeType: Fargate, and a profile that "
        "selects it.");
  }
  if (setup.addon.values && fix.configuration_values.find("autoScaling") != nullptr &&
      can_autoscale(setup.addon) == false) {
    fix.cautions.emplace_back("This version of the add-on refuses autoScaling: see snug dns.");
  }
  fix.snippets = addon_snippets(fix.configuration_values, setup.addon,
                                setup.addon.version ? setup.addon.version->text() : "");
  return fix;
}

}  // namespace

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
