#include "report/views/fargate.h"

#include "base/csv.h"
#include "base/files.h"
#include "cli/addon_flags.h"
#include "cli/judgement.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "dns/addon_bill.h"
#include "platform/fargate_scan.h"
#include "sizing/offer_usage.h"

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

void warn_of_misfits(const FargateScan& scan, Warnings& warnings) {
  for (const Bill& bill : scan.bills) {
    if (!bill.size) warnings.add(bill.key.text() + " is too large for any Fargate size.");
  }
  for (const Unfit& unfit : scan.cannot_run) {
    warnings.add(unfit.key.text() + " cannot run on Fargate, and is left out of the sums.");
  }
}

Report run(Session& session) {
  const Flags& flags = session.flags();
  const Policy& policy = session.policy();
  const std::vector<ProfileSelector> profiles = profiles_from(flags);
  const Addon addon = addon_from(flags, session.warnings());
  const bool addon_alone = stands_alone(addon, flags);
  session.also_read({.volumes = !profiles.empty() || policy.platform.forced == Platform::kFargate});
  const Estate nothing(Inventory{}, {});
  const Estate& estate = addon_alone ? nothing : session.objects();
  if (!estate.has_objects) {
    throw Error("usage alone does not say what pods request",
                "Add the manifests with -f, or a cluster with --context");
  }

  Prices prices = policy.prices;
  if (prices.region.empty()) prices.region = addon.region;
  if (prices.region.empty() && !profiles.empty()) prices.region = profiles.front().region;
  FargateScan scan = scan_fargate(estate, policy.platform, prices, profiles);
  for (const DnsSetup& setup : find_dns_setups(estate, policy.platform, addon)) {
    add_addon_bill(scan, setup);
  }
  if (!addon_alone && !scan.bills.empty()) {
    const Estate& measured = session.objects_with_optional_history();
    if (!measured.history.is_absent()) weigh_offers(scan.bills, measured, session.settings());
  }
  warn_of_idle_selectors(profiles, estate, session.warnings());
  warn_of_misfits(scan, session.warnings());
  return fargate_report(scan);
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
      .run = run,
      .operands_are_files = true,
  };
}

}  // namespace snug
