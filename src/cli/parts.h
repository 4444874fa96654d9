#pragma once

#include <span>
#include <vector>

#include "cli/session.h"
#include "dns/setup.h"
#include "fargate/bill.h"
#include "fargate/profiles.h"
#include "nodes/pool_fit.h"
#include "report/views/findings.h"

// The work of the commands that `report` and `demo` run too. None of it reads anything.
namespace snug {

struct PricedAdvice {
  std::vector<Advice> rows;
  Pricing pricing;
  std::optional<Window> data_span;  // Taken now, since the summaries may be released.
};

PricedAdvice priced_advice(Session& session, const ClusterState& state);

// The advice then comes with charts, so the summaries must still be there.
bool makes_page(const Session& session);
Report recommend_part(Session& session, const ClusterState& state, PricedAdvice advice);

// The bills, without the weighing of their offers by history.
FargateScan fargate_bills(Session& session, const ClusterState& state, const Addon& addon = {},
                          const std::vector<ProfileSelector>& profiles = {});
Report fargate_part(Session& session, const ClusterState& state, FargateScan scan);

// The ClusterState holds every namespace, and `scope` picks the pools. Throws Error if there is
// none.
Fit fitted_pools(Session& session, const ClusterState& state, const Scope& scope,
                 std::optional<std::span<const Advice>> advice = {},
                 std::vector<std::string> instances = {});

Report dns_part(Session& session, const ClusterState& state, const std::vector<DnsSetup>& setups,
                std::optional<Severity> fail_on);

}  // namespace snug
