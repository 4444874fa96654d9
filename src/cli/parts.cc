#include "cli/parts.h"

#include "check/exemptions.h"
#include "check/rules/dns.h"
#include "cli/output.h"
#include "cluster/served_history.h"
#include "cost/pricing.h"
#include "dns/addon_bill.h"
#include "dns/review.h"
#include "fargate/offer_usage.h"
#include "fargate/scan.h"
#include "fix/dns_steps.h"
#include "nodes/fit.h"
#include "report/views/dns.h"
#include "report/views/fargate.h"
#include "report/views/provenance.h"
#include "report/views/recommend.h"
#include "sizing/advise.h"

namespace snug {

PricedAdvice priced_advice(Session& session, const ClusterState& state) {
  std::vector<Advice> rows =
      advise(state, with_exemptions(session.settings(), state, session.policy()),
             session.policy().platform);
  Pricing pricing = price_rows(rows, state, session.policy().prices);
  std::vector<const Summary*> summaries;
  summaries.reserve(rows.size());
  for (const Advice& row : rows) summaries.push_back(history_of(state, row.key));
  const std::optional<Window> span = data_span(state.history, summaries);
  return {std::move(rows), std::move(pricing), span};
}

bool makes_page(const Session& session) { return chosen_format(session.flags()).name == "html"; }

Report recommend_part(Session& session, const ClusterState& state, PricedAdvice advice) {
  warn_of_misread_patterns(session.policy(), state, session.warnings());
  for (const Advice& row : advice.rows) warn_if_too_large(row, session.warnings());
  return recommend_report(std::move(advice.rows), state.history, advice.pricing,
                          makes_page(session) ? &state : nullptr, advice.data_span);
}

FargateScan fargate_bills(Session& session, const ClusterState& state, const Addon& addon,
                          const std::vector<ProfileSelector>& profiles) {
  const Policy& policy = session.policy();
  Prices prices = policy.prices;
  if (prices.region.empty()) prices.region = addon.region;
  if (prices.region.empty() && !profiles.empty()) prices.region = profiles.front().region;
  FargateScan scan = scan_fargate(state, policy.platform, prices, profiles);
  for (const DnsSetup& setup : find_dns_setups(state, policy.platform, addon)) {
    add_addon_bill(scan, setup);
  }
  warn_of_idle_selectors(profiles, state, session.warnings());
  return scan;
}

Report fargate_part(Session& session, const ClusterState& state, FargateScan scan) {
  weigh_offers(scan.bills, state, session.settings());
  Warnings& warnings = session.warnings();
  for (const Bill& bill : scan.bills) {
    if (!bill.size) warnings.add(bill.key.text() + " is too large for any Fargate size.");
  }
  for (const Unfit& unfit : scan.cannot_run) {
    warnings.add(unfit.key.text() + " cannot run on Fargate, and is left out of the sums.");
  }
  return fargate_report(scan);
}

Fit fitted_pools(Session& session, const ClusterState& state, const Scope& scope,
                 std::optional<std::span<const Advice>> advice,
                 std::vector<std::string> instances) {
  return fit_pools(state,
                   {.scope = scope,
                    .instances = std::move(instances),
                    .advice = advice,
                    .platforms = session.policy().platform,
                    .prices = session.policy().prices},
                   session.warnings());
}

Report dns_part(Session& session, const ClusterState& state, const std::vector<DnsSetup>& setups,
                std::optional<Severity> fail_on) {
  std::vector<DnsServer> servers;
  const FixOptions everything;
  const FixChoice choice(state, session.policy(), everything, session.warnings());
  for (const DnsSetup& setup : setups) {
    servers.push_back(review_dns(setup, dns_rules_to_mend(setup, choice, session.warnings())));
  }
  return dns_report(servers, judge_dns(setups, state, session.policy(), session.warnings()),
                    fail_on);
}

}  // namespace snug
