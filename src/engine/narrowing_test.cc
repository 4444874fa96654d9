#include "engine/narrowing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "cluster/served_history.h"
#include "demo/sample.h"
#include "report/reports.h"
#include "support/objects.h"

namespace snug::narrowing_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Analysis overview_of(ClusterState state) {
  const Config config{
      .jobs = {Job::kRecommend, Job::kOwners, Job::kFargate, Job::kCheck, Job::kDns},
      .is_overview = true};
  Warnings warnings;
  return analyze({std::make_shared<ClusterState>(std::move(state))}, config, warnings);
}

const Analysis& sample() {
  static const Analysis kWhole = overview_of(sample_state({}));
  return kWhole;
}

Doc document_for(Analysis analysis) {
  return report_of(std::move(analysis), ReportShape::kDocument).document;
}

void expect_same(const Doc& one, const Doc& other, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) EXPECT_EQ(to_json(one[key]), to_json(other[key])) << key;
}

TEST(Narrowing, AFilterGivesWhatTheSameScopeGivesTheEngine) {
  for (const Filter& filter : {Filter{{"shop", "kube-system"}},
                               Filter{{}, {"partners/gateway", "checkout", "sts/orders-db"}}}) {
    const Doc part = document_for(filtered(sample(), filter, {}));
    const Scope scope{.namespaces = filter.namespaces, .workloads = filter.workloads};
    EXPECT_FALSE(part["findings"].children().empty());
    expect_same(part, document_for(overview_of(sample_state(scope))),
                {"scope", "containers", "totals", "cost", "owners", "fargate", "findings",
                 "coverage", "dns", "summary", "data_span"});
  }
}

TEST(Narrowing, AConfinedPartKeepsEveryNumberAndHoldsNothingOfTheRest) {
  const Analysis part = confined(sample(), {"partners", "shop"}, {});
  const Analysis same = filtered(sample(), {{"partners", "shop"}}, {});
  ASSERT_EQ(part.advice.rows.size(), same.advice.rows.size());
  for (std::size_t i = 0; i < part.advice.rows.size(); ++i) {
    EXPECT_EQ(part.advice.rows[i].suggested, same.advice.rows[i].suggested);
    EXPECT_EQ(part.advice.rows[i].owner.reach(), same.advice.rows[i].owner.reach());
  }
  EXPECT_EQ(part.ranking->money.within_reach, same.ranking->money.within_reach);
  for (const Advice& row : sample().advice.rows) {
    const bool is_own = is_one_of(row.key.workload.ns, {"partners", "shop"});
    EXPECT_EQ(history_of(*part.state, row.key) != nullptr, is_own) << row.key.text();
  }
}

TEST(Narrowing, AnEmptyPartIsStillAReport) {
  const Doc none = document_for(filtered(sample(), {{"nowhere"}}, {}));
  EXPECT_EQ(none.at_path("summary.containers").integer(), 0);
  EXPECT_TRUE(none["containers"].is_list());
}

// Each of them has a word or a figure of the namespace "hush" in what the whole report says of it.
constexpr const char* kEntangled = R"(
kind: Deployment
metadata:
  {namespace: mine, name: by-flux, labels: {kustomize.toolkit.fluxcd.io/name: hush-apps,
                                            kustomize.toolkit.fluxcd.io/namespace: hush}}
spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}}}
---
kind: Deployment
metadata:
  {namespace: mine, name: by-release, labels: {helm.toolkit.fluxcd.io/name: own,
                                               helm.toolkit.fluxcd.io/namespace: mine}}
spec: {template: {spec: {containers: [{name: app}]}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  {namespace: mine, name: own, annotations: {meta.helm.sh/release-name: hush-base,
                                             meta.helm.sh/release-namespace: hush}}
spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts, namespace: hush}}}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {namespace: hush, name: charts}
spec: {url: "https://charts.test/hush-charts"}
---
kind: Deployment
metadata:
  {namespace: mine, name: by-olm, labels: {olm.owner.kind: ClusterServiceVersion,
                                           olm.owner: hush-operator, olm.owner.namespace: hush}}
spec: {template: {spec: {containers: [{name: app}]}}}
---
kind: Deployment
metadata: {namespace: mine, name: coredns}
spec: {template: {spec: {containers: [{name: coredns, resources: {limits: {memory: 60Mi}}}]}}}
---
kind: Node
metadata: {name: one}
status: {allocatable: {cpu: 4, memory: 4Gi}}
---
kind: Node
metadata: {name: two, labels: {node.kubernetes.io/instance-type: hush-gpu}}
status: {allocatable: {cpu: 4, memory: 4Gi}}
---
kind: Pod
metadata: {namespace: hush, name: hush-large}
spec: {nodeName: one, containers: [{name: app, resources: {requests: {memory: 3900Mi}}}]}
---
kind: Pod
metadata: {namespace: hush, name: hush-learner}
spec: {nodeName: two, containers: [{name: app}]}
---
kind: DaemonSet
metadata: {namespace: mine, name: agent}
spec: {template: {spec: {containers: [{name: app, resources: {requests: {memory: 123Mi}, limits: {memory: 1Gi}}}]}}}
---
kind: Pod
metadata: {namespace: mine, name: agent-1, ownerReferences: [{kind: DaemonSet, name: agent}]}
spec: {nodeName: one, containers: [{name: app, resources: {requests: {memory: 123Mi}, limits: {memory: 1Gi}}}]}
status:
  phase: Running
  containerStatuses:
    - {name: app, restartCount: 1,
       lastState: {terminated: {reason: OOMKilled, finishedAt: "1970-01-02T00:00:00Z"}}}
)";

ClusterState entangled() {
  Inventory inventory = inventory_of(kEntangled);
  inventory.counts = {54321, 0};
  ClusterState state(std::move(inventory), {.namespaces = {"mine", "hush"}});
  state.context = "hush-context";
  state.read_at = 2 * kDay;
  state.history = {.source = "Prometheus in hush-metrics", .window = {0, 2 * kDay}};
  state.history.failures[{"mine", "by-flux", "Deployment"}] = "the query hush-query failed";
  return state;
}

TEST(Narrowing, AConfinedPartQuotesNothingOfAnotherNamespace) {
  const Analysis whole = overview_of(entangled());
  const std::string open = to_json(document_for(filtered(whole, {{"mine"}}, {})));
  const Doc document = document_for(confined(whole, {"mine"}, {}));
  for (const char* secret : {"hush-apps", "hush-charts", "hush-base", "hush-operator", "54321",
                             "has only 73Mi free", "hush-context", "hush-metrics", "hush-query"}) {
    EXPECT_THAT(open, HasSubstr(secret));
    EXPECT_THAT(to_json(document), Not(HasSubstr(secret)));
  }
  EXPECT_THAT(fmt::to_string(fmt::join(whole.advice.pricing.notes, " ")), HasSubstr("hush-gpu"));
  EXPECT_THAT(to_json(document), Not(HasSubstr("hush")));
  EXPECT_THAT(to_json(document), HasSubstr("Flux Kustomization in another namespace"));
  EXPECT_THAT(document.at_path("scope.namespaces").texts(), ElementsAre("mine"));

  // Whoever may see the manager's namespace gets its name.
  EXPECT_THAT(to_json(document_for(confined(whole, {"hush", "mine"}, {}))),
              HasSubstr("Flux Kustomization hush/hush-apps"));
}

TEST(Narrowing, WhyThereIsNoHistoryIsNotPassedOn) {
  ClusterState state = entangled();
  state.history = {.absent_because = "the Service hush/prometheus is down"};
  const Analysis whole = overview_of(std::move(state));
  EXPECT_THAT(whole.left_out.at(Job::kRecommend), HasSubstr("hush"));
  EXPECT_THAT(to_json(document_for(confined(whole, {"mine"}, {}))), Not(HasSubstr("hush")));
}

TEST(Narrowing, WhatCameFromAFileIsInNoConfinedPart) {
  Inventory inventory = inventory_of(kEntangled);
  for (std::size_t at = 0; at < inventory.controllers.size(); ++at) {
    inventory.controllers.edit(at).meta.origin = {"teams/hush.yaml", 1};
  }
  const Analysis whole = overview_of(ClusterState(std::move(inventory), {}));
  const Analysis part = confined(whole, {"mine"}, {});
  EXPECT_TRUE(part.advice.rows.empty());
  EXPECT_TRUE(part.check->results.findings.empty());
}

}  // namespace snug::narrowing_test
